import { collapseSpace, truncate } from "../support/text.ts";
import type { Provider } from "./provider.ts";

export interface FailedCall {
  provider: Provider;
  model: string;
  /** The setting that chose the model. */
  setting: string;
  status?: number;
  contentType?: string | null;
  message: string;
}

function causeOf(call: FailedCall): [cause: string, nextStep: string] {
  const { provider, model, setting, status = 0, contentType, message } = call;
  const host = provider.baseUrl ? new URL(provider.baseUrl).host : provider.id;
  // Google answers a wrong key with 400.
  if (status === 401 || status === 403 || (status === 400 && /api[ _-]?key/i.test(message))) {
    if (!provider.apiKey && ["bedrock", "vertex"].includes(provider.id))
      return [`${host} refused the cloud credentials`, `Check that they may call ${model}.`];
    return [
      provider.apiKey ? `${host} refused the API key` : `${host} wants an API key`,
      `Check "api-key" or REVIEW_API_KEY${status === 403 ? `, and that the key may call ${model}` : ""}.`,
    ];
  }
  if (status === 402) return [`${host} wants payment`, "Check the account's credit."];
  if (status === 404)
    return [
      `${host} does not know the model ${model}`,
      `Check "${setting}"${provider.baseUrl ? ' and "base-url"' : ""}.`,
    ];
  if (status === 429)
    return [
      `${host} kept answering that its rate limit or quota is used up`,
      'Run again later, or lower "concurrency".',
    ];
  if (status >= 500) return [`${host} kept failing`, "Run again later."];
  if (status >= 400)
    return [`${host} refused the request`, `Check that "${setting}" names a model that can call tools.`];
  if (status === 0)
    return [`${host} could not be reached, or hung up`, 'Check the network, the credentials and "base-url".'];
  if (contentType && !/stream|ndjson/.test(contentType))
    return [`${host} did not answer with a model's stream but with ${contentType}`, 'Check "base-url" and the proxy.'];
  return [`the reply from ${host} broke off, was empty or held an error`, "Run again."];
}

/** Refusals of a request's size that the SDK does not know as such: a gateway's, Gemini's, Ollama's and llama.cpp's. */
export function isTooLong(status?: number, message = ""): boolean {
  return (
    status === 413 || (status === 400 && /input token count|input is too long|context (size|length)/i.test(message))
  );
}

/** The cause, the provider's own words, and the next step. */
export function explainFailure(call: FailedCall): string {
  const [cause, nextStep] = causeOf(call);
  const status = call.status && call.status >= 400 ? `HTTP ${call.status}: ` : "";
  return `${cause} (${status}${truncate(collapseSpace(call.message), 300)}). ${nextStep}`;
}
