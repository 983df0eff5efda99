import type { Settings } from "../config/settings.ts";

/** Where requests go. Known without loading the SDK, so that a change already reviewed costs no start-up. */
export interface Provider {
  /** The SDK's id, or "azure". */
  id: string;
  apiKey?: string;
  baseUrl?: string;
  /** Absent only for a provider whose default the SDK has to supply. */
  model?: string;
}

export class MissingKeyError extends Error {}

interface KnownProvider {
  variables: string[];
  model?: string;
  keyPattern?: RegExp;
  modelPattern?: RegExp;
  /** Works without a key: a local server, or the cloud's own credentials. */
  keyless?: true;
}

const KNOWN = new Map<string, KnownProvider>(
  Object.entries({
    anthropic: {
      variables: ["ANTHROPIC_API_KEY"],
      model: "claude-sonnet-5-5",
      keyPattern: /^sk-ant-/,
      modelPattern: /^claude/,
    },
    openrouter: {
      variables: ["OPENROUTER_API_KEY"],
      model: "anthropic/claude-sonnet-5.5",
      keyPattern: /^sk-or-/,
      modelPattern: /\//,
    },
    // A bare "sk-" is not enough: many other providers use it too.
    "openai-native": {
      variables: ["OPENAI_API_KEY"],
      model: "gpt-6.2-sol",
      keyPattern: /^sk-(proj-|svcacct-|\w+T3BlbkFJ)/,
      modelPattern: /^gpt/,
    },
    gemini: {
      variables: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
      model: "gemini-4-neon",
      keyPattern: /^AIza/,
      modelPattern: /^gemini/,
    },
    bedrock: { variables: ["AWS_BEARER_TOKEN_BEDROCK"], model: "global.anthropic.claude-sonnet-5-5", keyless: true },
    vertex: { variables: ["GOOGLE_VERTEX_API_KEY"], model: "gemini-4-neon", keyless: true },
    azure: { variables: ["AZURE_OPENAI_API_KEY"] },
    ollama: { variables: ["OLLAMA_API_KEY"], keyless: true },
    "openai-compatible": { variables: [], keyless: true },
  }),
);
const ALIASES = new Map([
  ["openai", "openai-native"],
  ["google", "gemini"],
]);

export function missingKey(variables: readonly string[]): MissingKeyError {
  return new MissingKeyError(
    `No API key is set, so no model reviewed this. Set ${[...variables.slice(0, 1), "REVIEW_API_KEY"].join(" or ")} ` +
      '(in a workflow, the "api-key" input), or use "hygiene-only" for the checks that need no model.',
  );
}

export function keyFrom(variables: readonly string[], env = process.env): string | undefined {
  return variables.map((name) => env[name]?.trim()).find(Boolean);
}

/** Every model key in the environment, used or not, for masking. */
export function keysInEnvironment(env = process.env): (string | undefined)[] {
  const variables = [...KNOWN.values()].flatMap((known) => known.variables);
  return [...variables, "REVIEW_API_KEY", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"].map((name) =>
    keyFrom([name], env),
  );
}

function inferProvider({ apiKey, baseUrl, model }: Settings, env: NodeJS.ProcessEnv): string {
  const byKey = apiKey && [...KNOWN].find(([, known]) => known.keyPattern?.test(apiKey))?.[0];
  if (baseUrl) return byKey && byKey !== "openai-native" ? byKey : "openai-compatible";
  if (byKey) return byKey;
  if (apiKey)
    throw new Error(
      'The API key does not show which provider it is for, so it was not sent. Set "provider", such as openai.',
    );

  const withKey = [...KNOWN].filter(([, known]) => known.keyPattern && keyFrom(known.variables, env));
  if (withKey.length === 0) throw missingKey(["ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, OPENROUTER_API_KEY"]);
  const [chosen] =
    (withKey.length === 1 ? withKey[0] : withKey.find(([, known]) => known.modelPattern?.test(model ?? ""))) ?? [];
  if (chosen) return chosen;
  const names = withKey.map(([id]) => id.replace("-native", "")).join(", ");
  throw new Error(`There are keys for several providers (${names}). Choose one with "provider" or REVIEW_PROVIDER.`);
}

export function resolveProvider(settings: Settings, env = process.env): Provider {
  const named = settings.provider && (ALIASES.get(settings.provider) ?? settings.provider);
  const id = named ?? inferProvider(settings, env);
  const known = KNOWN.get(id);
  const { baseUrl } = settings;
  // "openai" is often meant as a name for the format, and that variable is set for much else.
  const variables = id === "openai-native" && baseUrl ? [] : (known?.variables ?? []);
  const apiKey = settings.apiKey ?? keyFrom(variables, env);
  const model = settings.model ?? known?.model ?? (baseUrl && /\/openai\/deployments\/([^/?]+)/.exec(baseUrl)?.[1]);

  if (known && !known.keyless && !apiKey) throw missingKey(variables);
  if (apiKey && /[^!-~]/.test(apiKey))
    throw new Error("The API key holds a space or another character that no key has. Copy it again.");
  if (!baseUrl && (id === "azure" || id === "openai-compatible"))
    throw new Error(`The provider ${id} needs "base-url".`);
  if (known && !model) throw new Error(`The provider ${id} needs "model" or REVIEW_MODEL.`);
  return { id, apiKey, baseUrl, model };
}
