import { describe, expect, test } from "@jest/globals";
import { Ajv } from "ajv";
import { openGateway } from "../src/agent/gateway.ts";
import { MissingKeyError, resolveProvider } from "../src/agent/provider.ts";
import { resolveSettings } from "../src/config/resolve.ts";
import { call, MODEL_KEY, record, startModel, submit } from "./support/model-server.ts";
import { startProxy } from "./support/proxy.ts";
import { createChange, numberedFile } from "./support/repo.ts";
import { projectRoot, reviewJson, runNode } from "./support/run.ts";
import { startWire, USED, WIRES } from "./support/wires.ts";

const FLAW = "const total = price - undefined;";
function reviewWith(env) {
  const before = { "cart.js": numberedFile(20), "notes.txt": "Kept in the notes.\n" };
  return reviewJson([], { cwd: createChange(before, { "cart.js": numberedFile(20, { 5: FLAW }) }).dir, env });
}
const REPLIES = [
  [call("read_file", { path: "notes.txt" })],
  [record({ path: "cart.js", line: 5, quote: FLAW }), submit()],
  [call("keep_finding", { index: 0, reason: "Checked." })],
];

const bearer = { authorization: `Bearer ${MODEL_KEY}` };
// Dollars a call, from the catalog's prices for fresh, cached and cache-written input and for output.
const CLAUDE = (300 * 2 + 600 * 0.1 + 100 * 2.5 + 50 * 10) / 1e6;
const NO_CACHE_WRITE = (400 * 2 + 600 * 0.1 + 50 * 10) / 1e6;
const GEMINI = (400 * 3 + 600 * 0.15 + 50 * 15) / 1e6;
const ephemeral = { cache_control: { type: "ephemeral" } };
const cachesOnBedrock = { messages: [{ content: [{}, { cachePoint: { type: "default" } }] }] };
const BEDROCK_URL = "/model/global.anthropic.claude-sonnet-5-5/converse-stream";
const GEMINI_URL = "/models/gemini-4-neon:streamGenerateContent?alt=sse";

const SETUPS = [
  {
    ...{ name: "Anthropic", provider: "anthropic", wire: "messages", url: "/v1/messages", cost: CLAUDE },
    env: { ANTHROPIC_API_KEY: MODEL_KEY },
    headers: { "x-api-key": MODEL_KEY },
    body: { model: "claude-sonnet-5-5", ...ephemeral, messages: [{ content: [ephemeral] }] },
  },
  {
    ...{ name: "OpenAI", provider: "openai", wire: "responses", path: "/v1", url: "/v1/responses" },
    ...{ cost: NO_CACHE_WRITE, headers: bearer },
    // A strict schema would have to list every field as required.
    body: {
      model: "gpt-6.2-sol",
      truncation: "disabled",
      tools: expect.not.arrayContaining([expect.objectContaining({ strict: true })]),
    },
  },
  {
    ...{ name: "Gemini", provider: "gemini", wire: "gemini", url: `/v1beta${GEMINI_URL}`, cost: GEMINI },
    env: { GEMINI_API_KEY: MODEL_KEY },
    headers: { "x-goog-api-key": MODEL_KEY },
    // Gemini refuses a conversation whose calls come back without their signatures.
    echoes: '"thoughtSignature":"signed"',
  },
  {
    ...{ name: "OpenRouter", provider: "openrouter", wire: "chat", path: "/api/v1", url: "/api/v1/chat/completions" },
    ...{ env: { OPENROUTER_API_KEY: MODEL_KEY }, headers: bearer, usage: { cost: 0.004 }, cost: 0.004 },
    body: { model: "anthropic/claude-sonnet-5.5", ...ephemeral },
  },
  {
    ...{ name: "Bedrock with a key", provider: "bedrock", wire: "converse", url: BEDROCK_URL, cost: CLAUDE },
    ...{ env: { AWS_BEARER_TOKEN_BEDROCK: MODEL_KEY }, headers: bearer, body: cachesOnBedrock },
  },
  {
    ...{ name: "Bedrock with signed requests", provider: "bedrock", wire: "converse", url: BEDROCK_URL, cost: CLAUDE },
    env: { AWS_ACCESS_KEY_ID: "made-up", AWS_SECRET_ACCESS_KEY: MODEL_KEY, AWS_REGION: "eu-west-1" },
    headers: {
      authorization: expect.stringMatching(/^AWS4-HMAC-SHA256 Credential=made-up\/\d+\/eu-west-1\/bedrock\//),
    },
    body: cachesOnBedrock,
  },
  {
    ...{ name: "Vertex", provider: "vertex", wire: "gemini", path: "/v1/publishers/google", cost: GEMINI },
    url: `/v1/publishers/google${GEMINI_URL}`,
    env: { GOOGLE_VERTEX_API_KEY: MODEL_KEY },
    headers: { "x-goog-api-key": MODEL_KEY },
  },
  {
    ...{ name: "Azure", provider: "azure", wire: "chat", env: { AZURE_OPENAI_API_KEY: MODEL_KEY } },
    path: "/openai/deployments/mine/chat/completions?api-version=2024-10-21",
    url: "/openai/deployments/mine/chat/completions?api-version=2024-10-21",
    ...{ headers: { "api-key": MODEL_KEY }, body: { model: "mine" } },
  },
  {
    ...{ name: "Ollama", provider: "ollama", wire: "ollama", url: "/api/chat", limit: 8192, cached: 0 },
    ...{ env: { REVIEW_MODEL: "small" }, body: { truncate: false, options: { num_ctx: 32_768 } } },
  },
  {
    ...{ name: "a keyless compatible server", wire: "chat", path: "/v1/", url: "/v1/chat/completions" },
    ...{ env: { REVIEW_MODEL: "small" }, headers: { authorization: "Bearer none" } },
  },
];

test.concurrent.each(SETUPS)("a review runs on $name", async (setup) => {
  const { env = { REVIEW_API_KEY: MODEL_KEY }, path = "", limit = 16_000, cached = USED.cached } = setup;
  const wire = WIRES[setup.wire];
  const { url, requests, close } = await startWire(wire, REPLIES, setup.usage);
  const unrelatedKey = ["unrelated", "key", "0123456789"].join("-");
  const { code, report, stdout, stderr } = await reviewWith({
    ...{ REVIEW_PROVIDER: setup.provider, REVIEW_BASE_URL: url + path, ...env },
    ...{ OPENAI_API_KEY: unrelatedKey, AWS_EC2_METADATA_DISABLED: "true" },
  }).finally(close);

  expect(report).toMatchObject({ problems: [], verdict: "needs_attention", findings: [{ path: "cart.js", line: 5 }] });
  expect([code, requests.length]).toEqual([0, 3]);
  expect(report.usage).toEqual({
    ...{ calls: 3, inputTokens: 3 * USED.input, cachedTokens: 3 * cached, outputTokens: 3 * USED.output },
    cost: setup.cost ? expect.closeTo(3 * setup.cost, 8) : null,
  });
  expect(stdout + stderr).not.toMatch(new RegExp(`${MODEL_KEY}|AI SDK`));
  expect(JSON.stringify(requests)).not.toContain(unrelatedKey);

  const [first, second, judging] = requests.map(({ body }) => body);
  expect(first).toMatchObject(setup.body ?? {});
  expect(JSON.stringify(wire.results(second))).toContain("Kept in the notes.");
  if (setup.echoes) expect(JSON.stringify(second)).toContain(setup.echoes);
  for (const request of requests) {
    expect(request).toMatchObject({ url: setup.url, headers: setup.headers ?? {} });
    expect(wire.limit(request.body)).toBe(limit);
  }
  for (const [name, schema] of [...wire.schemas(first), ...wire.schemas(judging)]) {
    // The part of JSON Schema that every one of these formats takes.
    expect([name, schema.type]).toEqual([expect.stringMatching(/^[a-z_]{1,64}$/), "object"]);
    expect(JSON.stringify(schema)).not.toMatch(
      /"(\$\w+|anyOf|oneOf|allOf|const|default|exclusive\w+)":|"type":\[|:\{\}/,
    );
    new Ajv({ strict: true }).compile(schema);
  }
});

test("the proxy variables carry the model's calls, and NO_PROXY exempts a host", async () => {
  const model = await startModel();
  const proxy = await startProxy(model.url);
  const { host, targets } = proxy;
  const env = { ...model.env, HTTP_PROXY: proxy.url };
  try {
    expect([(await reviewWith(env)).report.verdict, targets.splice(0)]).toEqual(["clean", [host]]);
    expect([(await reviewWith({ ...env, NO_PROXY: "127.0.0.1" })).report.verdict, targets]).toEqual(["clean", []]);
  } finally {
    proxy.close();
  }
});

test("the Agent in use is the one that @cline/sdk exports", async () => {
  const script = `
    const [whole, ours] = await Promise.all([import("@cline/sdk"), import("./src/agent/sdk.ts")]);
    console.log(typeof ours.Agent, whole.Agent === ours.Agent, whole.Llms.createGateway === ours.createGateway);`;
  const { stdout } = await runNode(["--input-type=module", "-e", script], { cwd: projectRoot });
  expect(stdout).toBe("function true true\n");
});

describe("choosing a provider", () => {
  const key = (...start) => `${start.join("-")}0123456789abcdef`;
  const baseUrl = "http://127.0.0.1:1/v1";
  const choose = (given, env = {}) => resolveProvider(resolveSettings(given, {}, env), env);
  // Opening a gateway sends nothing.
  const open = (given) => openGateway(choose(given), resolveSettings(given, {}, {}));

  test.each([
    ["anthropic", key("sk", "ant", "")],
    ["openrouter", key("sk", "or", "")],
    ["openai-native", key("sk", "proj", "")],
    ["gemini", key("AIza")],
  ])("a key of %s shows its provider, whatever other keys there are", (id, apiKey) => {
    expect(choose({ apiKey }, { OPENAI_API_KEY: "other", ANTHROPIC_API_KEY: "other" })).toMatchObject({ id, apiKey });
  });

  test("a key is never sent to a guessed provider", () => {
    for (const apiKey of [key("sk", ""), key("gsk_"), MODEL_KEY])
      expect(() => choose({ apiKey, model: "gpt-6.2-sol" }, { OPENAI_API_KEY: "other" })).toThrow(/was not sent/);
    const env = { OPENAI_API_KEY: "one", ANTHROPIC_API_KEY: "two" };
    expect(() => choose({}, env)).toThrow(/several providers \(anthropic, openai\)/);
    expect(choose({ model: "claude-haiku-5-5" }, env)).toMatchObject({ id: "anthropic", apiKey: "two" });
    expect(choose({ provider: "OpenAI" }, env)).toMatchObject({ id: "openai-native", apiKey: "one" });
    expect(() => choose({ provider: "gemini" }, env)).toThrow(/Set GEMINI_API_KEY/);
    expect(() => choose({}, { OPENAI_API_KEY: " " })).toThrow(MissingKeyError);
  });

  test("OPENAI_API_KEY never goes to another base-url", () => {
    const env = { OPENAI_API_KEY: key("sk", "proj", "") };
    for (const provider of [undefined, "openai-compatible", "ollama"])
      expect(choose({ provider, baseUrl, model: "small" }, env).apiKey).toBeUndefined();
    for (const provider of ["openai", "openai-native", "azure"])
      expect(() => choose({ provider, baseUrl, model: "small" }, env)).toThrow(/REVIEW_API_KEY/);
  });

  test("what is missing or mistyped is named", async () => {
    expect(() => choose({ provider: "azure", apiKey: MODEL_KEY })).toThrow('needs "base-url"');
    expect(() => choose({ baseUrl })).toThrow('needs "model"');
    expect(() => choose({ provider: "openai", apiKey: "Bearer abc" })).toThrow("holds a space");
    await expect(open({ provider: "antropic", apiKey: MODEL_KEY })).rejects.toThrow(
      /no provider "antropic".*anthropic/,
    );
    await expect(open({ provider: "vertex", model: "claude-sonnet-5-5", apiKey: MODEL_KEY, baseUrl })).rejects.toThrow(
      "takes no API key",
    );
  });

  test.each(["claude-code", "openai-codex-cli", "opencode"])("%s, a local agent, is refused", async (provider) => {
    await expect(open({ provider, apiKey: MODEL_KEY, baseUrl })).rejects.toThrow("starts a local agent");
  });

  test.each(["anthropic", "openai", "gemini", "openrouter", "bedrock", "vertex"])(
    "the default model of %s has a price, so the cap is in dollars",
    async (provider) => {
      const { profiles } = await open({ provider, apiKey: MODEL_KEY, baseUrl });
      expect(profiles.main.price.output).toBeGreaterThan(0);
    },
  );
});
