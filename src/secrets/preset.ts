import type {
  SecretLintRuleContext,
  SecretLintRuleCreator,
  SecretLintRuleReportDescriptor,
  SecretLintSourceCode,
} from "@secretlint/types";
import { isPlaceholder, type Match } from "./match.ts";

/**
 * The rules of secretlint's recommended preset that run, each with its name in words and a cheap sign that every
 * match holds. Most texts show no sign, and then the preset is not even loaded.
 */
export const PRESET_RULES: Record<string, [kind: string, sign: RegExp]> = {
  aws: ["AWS key", /A(?:KIA|SIA|3T)|(?:ACCESS|[aA]ccess)_?(?:KEY|[kK]ey)/],
  npm: ["npm token", /npm_\w{36}|_authToken=|x-oauth-basic/],
  slack: ["Slack token", /xox[abopr]-|xapp-|hooks\.slack/],
  openai: ["OpenAI key", /T3BlbkFJ/],
  anthropic: ["Anthropic key", /sk-ant-/],
  groq: ["Groq key", /gsk_/],
  huggingface: ["Hugging Face token", /hf_[a-zA-Z]{34}/],
  linear: ["Linear key", /lin_api_/],
  notion: ["Notion token", /ntn_\d/],
  sendgrid: ["SendGrid key", /SG\.\w/],
  shopify: ["Shopify token", /shp(?:pa|ca|at|ss)_/],
  stripe: ["Stripe key", /k_(?:live|test)_\w{24}/],
  github: ["GitHub token", /gh[pousr]_|github_pat_/],
  gitlab: ["GitLab token", /glpat-/],
  grafana: ["Grafana token", /glc_|glsa_/],
  "1password": ["1Password token", /ops_ey/],
  "hashicorp-vault": ["Vault token", /hv[sbr]\./],
  vercel: ["Vercel token", /vc[piark]_/],
  databricks: ["Databricks token", /dapi[\da-fA-F]/],
  docker: ["Docker token", /dckr_pat_/],
  figma: ["Figma token", /figd_/],
  cloudflare: ["Cloudflare token", /cf(?:k|ut|at)_/],
  tailscale: ["Tailscale key", /tskey-/],
};

/** The rest of the preset, and why it does not run. */
export const UNUSED_RULES = {
  "filter-comments": "a comment in a pull request could switch the scan off",
  gcp: "it reads the disk; the key in a service account's file is found as a private key",
  privatekey: "patterns.ts also finds EC, Ed25519, PGP and encrypted keys",
  basicauth: "patterns.ts finds a password in a URL of any scheme",
  "database-connection-string": "the same",
};

const ANY_SIGN = new RegExp(
  Object.values(PRESET_RULES)
    .map(([, { source }]) => source)
    .join("|"),
);
// The ids of AWS accounts, users and roles, and Stripe's test keys, open nothing of value.
const NOT_SECRET = /^(?:AGPA|AIDA|AROA|AIPA|ANPA|ANVA)[A-Z\d]{16}$/;
const HARMLESS = /^[sr]k_test_|^xox.-\D*$|^xapp-\D*$/;

/** Rules are called directly: secretlint's core keeps a performance mark for each, and is quadratic in the matches. */
async function runRule(rule: SecretLintRuleCreator, kind: string, content: string, filePath: string): Promise<Match[]> {
  const matches: Match[] = [];
  const context = {
    createTranslator: () => (messageId: string, data: object) => ({ messageId, message: "", data }),
    report({ message, range: [start] }: SecretLintRuleReportDescriptor): void {
      // The ranges of some rules are off, but the first datum is always the secret.
      const value = String(Object.values(message.data ?? {})[0]).trim();
      if (message.messageId === "AWSAccountID" || NOT_SECRET.test(value) || /\$\{|^["']?[$<%]/.test(value)) return;
      matches.push({ kind, start, values: [value], isHarmless: isPlaceholder(value) || HARMLESS.test(value) });
    },
  } as unknown as SecretLintRuleContext;
  await rule.create(context, { enableIDScanRule: true }).file?.({ content, filePath } as SecretLintSourceCode);
  return matches;
}

export async function presetMatches(text: string, path: string): Promise<Match[]> {
  if (!ANY_SIGN.test(text)) return [];
  const { rules } = await import("@secretlint/secretlint-rule-preset-recommend");
  const matches = rules.map((rule) => {
    const [kind, sign] = PRESET_RULES[rule.meta.id.replace("@secretlint/secretlint-rule-", "")] ?? [];
    return kind && sign?.test(text) ? runRule(rule as SecretLintRuleCreator, kind, text, path || "text") : [];
  });
  return (await Promise.all(matches)).flat();
}
