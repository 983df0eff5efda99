import http from "node:http";
import type { Settings } from "../config/settings.ts";
import { didYouMean } from "../support/suggest.ts";
import type { ModelProfile } from "./budget.ts";
import { keyFrom, missingKey, type Provider } from "./provider.ts";
import { withCorrections } from "./request-body.ts";
import { type AgentModel, createGateway, getModelsForProvider } from "./sdk.ts";

type ProviderConfig = NonNullable<NonNullable<Parameters<typeof createGateway>[0]>["providerConfigs"]>[number];
export type Role = "main" | "judge" | "light";

export interface Gateway {
  provider: Provider;
  profiles: Record<Role, ModelProfile>;
  /** Replies say what was billed, which depends on where the request was routed. */
  statesBill: boolean;
  model(profile: ModelProfile, maxTokens: number, send: typeof fetch): AgentModel;
}

const OUTPUT_TOKENS = 16_000;
const ASSUMED_WINDOW = 128_000;
const OLLAMA_WINDOW = 32_768;
const AZURE_API_VERSION = "2025-04-01-preview";

function configOf({ id, apiKey, baseUrl }: Provider): ProviderConfig {
  // An empty apiKeyEnv stops the SDK from sending some other provider's key in place of a missing one.
  const config = { providerId: id, apiKey, baseUrl, apiKeyEnv: [] };
  if (id === "vertex") {
    const project = apiKey ? undefined : keyFrom(["GOOGLE_VERTEX_PROJECT", "GOOGLE_CLOUD_PROJECT", "GCP_PROJECT_ID"]);
    if (!apiKey && !project) throw missingKey(["GOOGLE_CLOUD_PROJECT (with Google Cloud credentials)"]);
    return {
      ...config,
      options: { project, location: keyFrom(["GOOGLE_VERTEX_LOCATION", "GOOGLE_CLOUD_LOCATION"]) ?? "global" },
    };
  }
  if (id === "bedrock")
    return { ...config, options: { region: keyFrom(["AWS_REGION", "AWS_DEFAULT_REGION"]) ?? "us-east-1" } };
  // Anthropic's own clients take the URL without its version, and the SDK takes it with.
  if (id === "anthropic" && baseUrl) return { ...config, baseUrl: `${baseUrl.replace(/(\/v1)?\/*$/, "")}/v1` };
  if (!baseUrl || (id !== "azure" && id !== "openai-compatible")) return config;

  const url = new URL(baseUrl);
  const isAzure =
    id === "azure" || url.pathname.startsWith("/openai/deployments/") || url.hostname.endsWith(".azure.com");
  const path = url.pathname.replace(/(\/chat\/completions)?\/*$/, "") || (isAzure ? "/openai/v1" : "");
  return {
    ...config,
    providerId: "openai-compatible",
    apiKey: apiKey ?? "none",
    baseUrl: url.origin + path,
    ...(isAzure && {
      headers: { "api-key": apiKey ?? "" },
      options: { apiVersion: url.searchParams.get("api-version") ?? AZURE_API_VERSION },
    }),
  };
}

/** Fills in what only the SDK knows, and refuses providers that would start a local agent with a shell. */
function complete(provider: Provider): Provider & { model: string } {
  const manifests = createGateway().listProviders();
  const manifest = manifests.find(({ id }) => id === (provider.id === "azure" ? "openai-compatible" : provider.id));
  if (!manifest) {
    const hint = didYouMean(provider.id, ["openai", "azure", ...manifests.map(({ id }) => id)]);
    throw new Error(
      `There is no provider "${provider.id}".${hint} For any other endpoint use openai-compatible with "base-url".`,
    );
  }
  if (manifest.metadata?.localCliCommand || manifest.capabilities?.includes("local-auth")) {
    throw new Error(
      `The provider ${provider.id} starts a local agent, which could run commands. Choose one with an HTTP API.`,
    );
  }
  const model = provider.model ?? manifest.defaultModelId;
  if (provider.apiKey || ["openai-compatible", "bedrock", "vertex"].includes(manifest.id))
    return { ...provider, model };
  const apiKey = keyFrom(manifest.apiKeyEnv ?? []);
  if (!apiKey && !manifest.metadata?.apiKeyOptional) throw missingKey(manifest.apiKeyEnv ?? []);
  return { ...provider, model, apiKey };
}

export async function openGateway(given: Provider, settings: Settings): Promise<Gateway> {
  const provider = complete(given);
  const config = configOf(provider);
  const catalog = await getModelsForProvider(config.providerId);
  http.setGlobalProxyFromEnv?.();

  function profile(id = provider.model): ModelProfile {
    if (provider.id === "vertex" && provider.apiKey && id.includes("claude"))
      throw new Error(`On Vertex, ${id} takes no API key. Remove the key, and set GOOGLE_CLOUD_PROJECT.`);
    const info = Object.hasOwn(catalog, id) ? catalog[id] : undefined;
    const { input, output, cacheRead, cacheWrite } = info?.pricing ?? {};
    const window =
      info?.maxInputTokens ?? info?.contextWindow ?? (provider.id === "ollama" ? OLLAMA_WINDOW : ASSUMED_WINDOW);
    return {
      id,
      window,
      maxOutput: Math.floor(Math.min(OUTPUT_TOKENS, info?.maxTokens ?? OUTPUT_TOKENS, window / 4)),
      price:
        settings.price ??
        (input === undefined || output === undefined ? undefined : { input, output, cacheRead, cacheWrite }),
      reasons: info?.reasoningOptions?.some(({ type }) => type === "effort") ?? false,
    };
  }

  return {
    provider,
    profiles: { main: profile(), judge: profile(settings.judgeModel), light: profile(settings.lightModel) },
    statesBill: provider.id === "openrouter" && !settings.price,
    model: ({ id, reasons }, maxTokens, send) =>
      createGateway({
        builtins: [config.providerId],
        providerConfigs: [{ ...config, fetch: withCorrections(provider.id, send) }],
      }).createAgentModel(
        { providerId: config.providerId, modelId: id },
        { maxTokens, ...(reasons && { reasoning: { effort: "medium" } }) },
      ),
  };
}
