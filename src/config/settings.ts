import * as z from "zod";
import { SEVERITIES } from "../report/report.ts";

/** Where a setting may be given. The repository's file gets only what shapes a review. */
export type Source = "action" | "flag" | "file";

interface SettingInfo {
  description: string;
  sources: Source[];
  /** The value's name in --help. A setting without one is a switch. */
  value?: string;
  variable?: string;
  /** The default in words, where the schema holds none. */
  fallback?: string;
}

const OPERATOR: Source[] = ["action", "flag"];
const ANYWHERE: Source[] = ["action", "flag", "file"];
export const DEFAULT_MAX_COST = 2;

const lowerCase = (value: unknown): unknown => (typeof value === "string" ? value.toLowerCase() : value);
// A comma inside braces belongs to a glob such as *.{js,ts}.
const splitList = (value: unknown): unknown =>
  typeof value === "string" ? value.split(/[\r\n]|,(?![^{}]*\})/).flatMap((item) => item.trim() || []) : value;

const text = z.string("must be text").optional();
const list = z.preprocess(splitList, z.array(z.string("must hold text").trim(), "must be a list").default([]));
const toggle = z.union([z.boolean(), z.stringbool()], "must be true or false").default(false);
const number = z.number("must be a number");
const numeric = (schema: z.ZodNumber) =>
  z.preprocess((value) => (typeof value === "string" ? Number(value) : value), schema);
const amount = number.positive("must be above 0");
const count = numeric(amount.int("must be a whole number"));
const oneOf = <const T extends readonly [string, ...string[]]>(values: T) =>
  z.preprocess(lowerCase, z.enum(values, `must be one of ${values.join(", ")}`));

const price = z
  .string()
  .regex(/^\d*\.?\d+\s*,\s*\d*\.?\d+$/, "must be IN,OUT in dollars per million tokens, such as 2,10")
  .transform((value) => value.split(",").map(Number))
  .transform(([input = 0, output = 0]) => ({ input, output }));

const shard = z
  .string()
  .transform((value) => value.split("/").map(Number))
  .pipe(z.tuple([z.int("must be K/N"), z.int("must be K/N")], "must be K/N, such as 1/4"))
  .refine(([index, total]) => index >= 1 && index <= total, "must be K/N with K from 1 to N")
  .transform(([index, total]) => ({ index, total }));

function setting<T extends z.ZodType>(schema: T, info: SettingInfo): SettingInfo & { schema: T } {
  return { schema, ...info };
}

export const SETTINGS = {
  apiKey: setting(text, {
    description: "The model provider's key.",
    sources: ["action"],
    variable: "REVIEW_API_KEY",
    fallback: "the provider's usual variable",
  }),
  provider: setting(z.preprocess(lowerCase, text), {
    description:
      "anthropic, openai, gemini, openrouter, bedrock, vertex, azure, ollama, openai-compatible or another provider of the Cline SDK.",
    sources: OPERATOR,
    value: "ID",
    variable: "REVIEW_PROVIDER",
    fallback: "from the key",
  }),
  model: setting(text, {
    description: "The model that reviews.",
    sources: OPERATOR,
    value: "ID",
    variable: "REVIEW_MODEL",
    fallback: "a strong model of the provider",
  }),
  baseUrl: setting(z.url({ protocol: /^https?$/, error: "must be an http or https URL" }).optional(), {
    description: "The endpoint of Azure, a gateway or a local server.",
    sources: OPERATOR,
    value: "URL",
    variable: "REVIEW_BASE_URL",
  }),
  judgeModel: setting(text, {
    description: "The model that checks findings.",
    sources: OPERATOR,
    value: "ID",
    fallback: "model",
  }),
  lightModel: setting(text, {
    description: "The model for low-risk files.",
    sources: OPERATOR,
    value: "ID",
    fallback: "model",
  }),
  skills: setting(list, {
    description: "Extra skills: security, clean-code, test-review, details.",
    sources: ANYWHERE,
    value: "LIST",
  }),
  instructions: setting(text, { description: "A free request to the reviewer.", sources: ANYWHERE, value: "TEXT" }),
  language: setting(text, {
    description: "The language of the comments.",
    sources: ANYWHERE,
    value: "NAME",
    fallback: "English",
  }),
  include: setting(list, {
    description: "Review only files that match these globs.",
    sources: ANYWHERE,
    value: "GLOBS",
  }),
  exclude: setting(list, { description: "Leave out files that match these globs.", sources: ANYWHERE, value: "GLOBS" }),
  maxComments: setting(numeric(number.int("must be a whole number").min(0, "must be 0 or more")).default(5), {
    description: "How many findings get a comment. The summary lists the rest. Blockers are never cut.",
    sources: ANYWHERE,
    value: "N",
  }),
  minSeverity: setting(oneOf(SEVERITIES).default("warning"), {
    description: "The least severe finding to report: blocker, warning or nit.",
    sources: ANYWHERE,
    value: "LEVEL",
  }),
  failOn: setting(oneOf(["never", ...SEVERITIES]).default("never"), {
    description: "Fail when a finding of this severity or worse is open: never, blocker, warning or nit.",
    sources: ANYWHERE,
    value: "LEVEL",
  }),
  maxCost: setting(numeric(amount).optional(), {
    description: "A hard cap in dollars. With no known price the cap is a million tokens.",
    sources: ANYWHERE,
    value: "DOLLARS",
    fallback: String(DEFAULT_MAX_COST),
  }),
  price: setting(price.optional(), {
    description: "Dollars per million input and output tokens.",
    sources: OPERATOR,
    value: "IN,OUT",
    fallback: "the SDK's catalog",
  }),
  timeout: setting(numeric(amount.max(86_400, "must be at most 86400 seconds")).default(600), {
    description: "Seconds until the run ends, finished or not.",
    sources: OPERATOR,
    value: "SECONDS",
  }),
  maxTurns: setting(count.default(8), {
    description: "The most model calls in one pass.",
    sources: OPERATOR,
    value: "N",
  }),
  concurrency: setting(count.default(8), {
    description: "How many partitions are reviewed at once.",
    sources: OPERATOR,
    value: "N",
  }),
  hygieneOnly: setting(toggle, { description: "Run only the checks that need no model.", sources: OPERATOR }),
  fullReview: setting(toggle, {
    description: "Review everything again, even what has not changed.",
    sources: OPERATOR,
  }),
  dryRun: setting(toggle, { description: "Post nothing.", sources: OPERATOR }),
  testCommand: setting(text, {
    description: "A command that runs the tests. Never run on a fork's code.",
    sources: OPERATOR,
    value: "COMMAND",
  }),
  reports: setting(list, {
    description: "JUnit and SARIF files to read as evidence.",
    sources: OPERATOR,
    value: "GLOBS",
  }),
  shard: setting(shard.optional(), {
    description: "Review share K of N and post nothing.",
    sources: OPERATOR,
    value: "K/N",
  }),
  outputDir: setting(text, {
    description: "Where report.json, summary.md, report.sarif and journal.jsonl go.",
    sources: OPERATOR,
    value: "DIR",
  }),
  githubToken: setting(text, {
    description: "The token that reads and comments.",
    sources: ["action"],
    fallback: "the job's token",
  }),
  mode: setting(oneOf(["auto", "review", "audit", "merge"]).default("auto"), {
    description: "auto (by the event), review, audit or merge.",
    sources: ["action"],
  }),
  name: setting(
    z
      .string()
      .regex(/^\w[\w .-]{0,59}$/, "must be up to 60 letters, digits, spaces, dots and hyphens")
      .default("cline-review"),
    {
      description: "Keeps two reviewers on one pull request apart.",
      sources: ["action"],
    },
  ),
};

export type SettingKey = keyof typeof SETTINGS;
export type Settings = { [Key in SettingKey]: z.output<(typeof SETTINGS)[Key]["schema"]> };

export interface SettingEntry extends SettingInfo {
  key: SettingKey;
  /** The one name that serves as Action input, flag and key in the file. */
  name: string;
  schema: z.ZodType;
}

export function settingEntries(source?: Source): SettingEntry[] {
  return Object.entries(SETTINGS)
    .map(([key, info]) => ({
      ...info,
      key: key as SettingKey,
      name: key.replace(/[A-Z]/g, (c) => `-${c.toLowerCase()}`),
    }))
    .filter((entry) => !source || entry.sources.includes(source));
}
