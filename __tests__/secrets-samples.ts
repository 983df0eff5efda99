import { createHash } from "node:crypto";

const ALPHANUMERIC = "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz0123456789";
const HEX = "0123456789abcdef";

/** The same noise on every run. */
export function noise(length, alphabet = ALPHANUMERIC, seed = "") {
  const bytes = createHash("shake256", { outputLength: length }).update(`${length}${seed}`).digest();
  return Array.from(bytes, (byte) => alphabet[byte % alphabet.length]).join("");
}

export const githubToken = (seed = "") => `ghp_${noise(36, ALPHANUMERIC, seed)}`;

const each = (prefixes, rest) => prefixes.split(" ").map((prefix) => prefix + rest);

/** By secretlint rule: every form that it knows, as a value or as [value, the text before it, the file]. */
export const PRESET_SAMPLES = {
  aws: [
    ...each("AKIA ASIA A3TX", noise(16, "ABCDEFGHJK234567")),
    ...["AWS_SECRET_ACCESS_KEY=", "secretAccessKey: ", "aws_secret_access_key = "].map((name) => [noise(40), name]),
  ],
  npm: [
    `npm_${noise(36)}`,
    [noise(30), "//registry.example.com/:_authToken=", ".npmrc"],
    [noise(40, HEX), "https://", "package.json", ":x-oauth-basic@github.com/"],
  ],
  slack: [
    ...each("xoxb xoxp xoxa xoxo xoxr xapp", `-1-${noise(12, "123456789")}-${noise(24)}`),
    `https://hooks.slack.com/services/T${noise(8)}/B${noise(9)}/${noise(24)}`,
  ],
  openai: [`sk-${noise(20)}T3Blbk${"FJ"}${noise(20)}`, `sk-proj-${noise(74)}T3Blbk${"FJ"}${noise(74)}`],
  anthropic: [`sk-ant-api03-${noise(93)}AA`],
  groq: [`gsk_${noise(52)}`],
  huggingface: [`hf_${noise(34, ALPHANUMERIC.slice(0, 49))}`],
  linear: [`lin_api_${noise(40)}`],
  notion: [`ntn_${noise(11, "123456789")}${noise(35)}`],
  sendgrid: [`SG.${noise(22)}.${noise(43)}`],
  shopify: each("shppa_ shpca_ shpat_ shpss_", noise(32, HEX)),
  stripe: each("sk_live_ rk_live_", noise(24)),
  github: [
    ...each("ghp_ gho_ ghu_ ghs_ ghr_", noise(36)),
    `github_pat_${noise(82)}`,
    `ghs_4711_${noise(36)}.${noise(390)}.${noise(40)}-_${noise(44)}`,
  ],
  gitlab: [`glpat-${noise(20)}`],
  grafana: [`glc_${noise(60)}`, `glsa_${noise(32)}_${noise(8, HEX)}`],
  "1password": [`ops_${btoa(JSON.stringify({ key: noise(90) }))}`],
  "hashicorp-vault": [...each("hvs. hvr.", noise(95)), `hvb.${noise(140)}`],
  vercel: each("vcp_ vci_ vca_ vcr_ vck_", noise(24)),
  databricks: [`dapi${noise(32, HEX)}`],
  docker: [`dckr_pat_${noise(27)}`],
  figma: [`figd_${noise(40)}`],
  cloudflare: each("cfk_ cfut_ cfat_", noise(40) + noise(8, HEX)),
  tailscale: [`tskey-auth-${noise(12)}-${noise(32)}`],
};
