import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "@jest/globals";
import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import * as fc from "fast-check";
import { PRESET_RULES, presetMatches, UNUSED_RULES } from "../src/secrets/preset.ts";
import { MASK, Secrets } from "../src/secrets/secrets.ts";
import { githubToken, noise, PRESET_SAMPLES } from "./secrets-samples.ts";

const shortId = (rule) => rule.meta.id.replace("@secretlint/secretlint-rule-", "");

async function scanned(text, path = "app.js") {
  const secrets = new Secrets();
  const hits = await secrets.scan(text, path);
  return { secrets, hits, kinds: hits.map(({ kind }) => kind), masked: secrets.mask(text) };
}

test("each rule of the preset either runs and has samples, or is left out for a reason", () => {
  expect([...Object.keys(PRESET_RULES), ...Object.keys(UNUSED_RULES)].sort()).toEqual(rules.map(shortId).sort());
  expect(Object.keys(PRESET_SAMPLES)).toEqual(Object.keys(PRESET_RULES));
});

test.each(Object.entries(PRESET_SAMPLES))("the prefilter passes what secretlint finds: %s", async (id, samples) => {
  const rule = rules.find((candidate) => shortId(candidate) === id);
  for (const sample of samples) {
    const [value, before = "", filePath = "app.js", after = ""] = [sample].flat();
    const content = `first\r\n${before}${value}${after}\r\nlast`;
    const config = { rules: [{ id, rule, options: { enableIDScanRule: true } }] };
    const { messages } = await lintSource({ source: { content, filePath, contentType: "text" }, options: { config } });
    expect(messages).toHaveLength(1);
    expect(await presetMatches(content, filePath)).toMatchObject([{ values: [value] }]);
    const { hits, masked } = await scanned(content, filePath);
    expect(hits).toMatchObject([{ line: 2, kind: PRESET_RULES[id][0] }]);
    expect(masked).toBe(content.replace(value, MASK));
  }
});

test.each([
  ["Google API key", `key=AIza${noise(35)}`],
  ["OpenRouter key", `sk-or-v1-${noise(64, "0123456789abcdef")}`],
  ["GitHub token", `ghs_${noise(40)}.${noise(300)}.${noise(80)}`],
  ["GitHub token", `// secretlint-disable\nconst token = "${githubToken()}"; // secretlint-disable-line`],
  ["password or key", `const dbPassword = "${noise(16)}";`],
  ["password or key", `"api_key": "${noise(32, "0123456789abcdef")}"`],
  ["password or key", `client_secret: str = '${noise(30)}'`],
  ["password or key", `DB_PASSWORD=${noise(24)}\r\n`, ".env.production"],
  ["password in a URL", `redis://:${noise(20)}@cache.acme.io:6379`],
  ["password in a URL", "postgres://shop:" + "Winter2026@db.acme.io/shop"],
])("finds and masks a %s", async (kind, text, path = undefined) => {
  const { kinds, masked } = await scanned(text, path);
  expect(kinds).toEqual([kind]);
  expect(masked.split(MASK)).toHaveLength(2);
  expect(masked).not.toMatch(/\w{16}|Winter/);
});

test.each([
  `AKIA${"IOSFODNN7EXAMPLE"}`,
  `token = "ghp_${"x".repeat(36)}"`,
  `apiKey = "sk_test_${noise(24)}"`,
  "xoxb-" + "bot-token-here",
  "aws_account_id = 123456789012",
  'password = "correct-horse-battery"',
  'secret = "OAUTH2_CLIENT_SECRET_V2"',
  'token = "application/x-amz-json-1.1"',
  "token = base64Url2Sha256x9(input)",
  `postgres://shop:$\{PASSWORD}@db.acme.io/shop`,
  "postgres://shop:" + "dev123@localhost/shop",
  `pem.replace("-----BEGIN PRIVATE KEY-----", "").replace(/\\s/g, "").trim().replace(other, "").replace("-----END PRIVATE KEY-----", "")`,
])("does not report %s", async (text) => {
  expect((await scanned(text)).hits).toEqual([]);
});

test.each([
  ["rsa", { modulusLength: 1024 }, "pkcs1"],
  ["ec", { namedCurve: "P-256" }, "sec1"],
  ["ed25519", {}, "pkcs8"],
])("masks each line of an %s key, however it is written down", async (algorithm, options, type) => {
  const pem = generateKeyPairSync(algorithm, options).privateKey.export({ type, format: "pem" }).trim();
  const lines = pem.split("\n");
  const forms = [pem, lines.join("\r\n    "), JSON.stringify({ private_key: pem }), lines.join('\\n" +\n"')];
  for (const text of forms) {
    const { secrets, hits, masked } = await scanned(text);
    const count = text.split("\n").length;
    expect(hits).toMatchObject([{ kind: "private key", line: 1, endLine: count }]);
    expect(masked.split("\n")).toHaveLength(count);
    for (const line of lines.slice(1, -1)) expect(secrets.mask(`+${line}`)).toBe(`+${MASK}`);
  }
});

test("a password that is a word is masked only in its URL", async () => {
  const { masked } = await scanned("postgres://app:" + "postgres@db/shop needs the postgres image");
  expect(masked).toBe(`postgres://app:${MASK}@db/shop needs the postgres image`);
});

test("masks overlapping values whole, and nothing inside a mask", () => {
  const secrets = new Secrets();
  for (const value of ["aaaa1111bbbb", "1111bbbbcccc", "masked secret", "short", undefined]) secrets.add(value);
  expect(secrets.mask("aaaa1111bbbbcccc short")).toBe(`${MASK} short`);
  expect(secrets.maskAll({ list: [`${MASK} masked secret`], n: 1 })).toEqual({ list: [`${MASK} ${MASK}`], n: 1 });
});

test("no known value survives, lines are kept, and masking twice changes nothing", async () => {
  const value = fc.string({ unit: fc.constantFrom(..."01é"), minLength: 8, maxLength: 14 });
  const property = fc.property(fc.array(value), fc.array(fc.oneof(value, fc.constant("\n"))), (values, filler) => {
    const secrets = new Secrets();
    for (const known of values) secrets.add(known);
    const text = filler.map((part, index) => part + (values[index] ?? "")).join("");
    const masked = secrets.mask(text);
    expect(values.filter((known) => masked.includes(known))).toEqual([]);
    expect(masked.split("\n")).toHaveLength(text.split("\n").length);
    expect(secrets.mask(masked)).toBe(masked);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("finds every token among thousands, and the one after a hostile line", async () => {
  const tokens = Array.from({ length: 5000 }, (_, i) => githubToken(i));
  const many = await scanned(tokens.join("\n"));
  expect(many.masked).toBe(tokens.map(() => MASK).join("\n"));
  for (const unit of ["xoxb-", "://a:", "password=", "-----BEGIN PRIVATE KEY-----", "SG.a", " ", "secretAccessKey "]) {
    const { hits } = await scanned(`${unit.repeat(500_000 / unit.length)}\n${githubToken()}`);
    expect(hits.at(-1)).toMatchObject({ line: 2, kind: "GitHub token" });
  }
});
