import { keysInEnvironment, MissingKeyError, type Provider, resolveProvider } from "../agent/provider.ts";
import type { Problem } from "../report/report.ts";
import { describeError } from "../support/errors.ts";
import type { ReviewRequest } from "./request.ts";

export function maskKeys({ secrets, settings }: ReviewRequest): void {
  const usual = process.env[`${settings.provider?.toUpperCase().replaceAll("-", "_")}_API_KEY`];
  for (const key of [settings.apiKey, settings.githubToken, usual, ...keysInEnvironment()]) secrets.add(key);
}

export function problemOf(error: unknown, { withheldKey }: ReviewRequest): Problem {
  if (withheldKey && error instanceof MissingKeyError) return { kind: "withheld-key", message: withheldKey };
  return { kind: "fault", message: describeError(error) };
}

/** The provider, or why there is none. Neither under `hygiene-only`. */
export function modelAccess(request: ReviewRequest): { provider?: Provider; problem?: Problem } {
  const { settings, withheldKey } = request;
  if (settings.hygieneOnly) return {};
  try {
    // Whatever else is wrong or missing in such a run, the likely cause is that its secrets were withheld.
    const hasKey = settings.apiKey || keysInEnvironment().some(Boolean);
    if (withheldKey && !hasKey && settings.provider !== "ollama") throw new MissingKeyError();
    return { provider: resolveProvider(settings) };
  } catch (error) {
    return { problem: problemOf(error, request) };
  }
}
