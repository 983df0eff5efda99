import type { RuleFiles } from "../change/rule-files.ts";
import { messageOf } from "../support/errors.ts";
import { didYouMean } from "../support/suggest.ts";
import { CONFIG_PATH, type RawSettings } from "./resolve.ts";
import { settingEntries } from "./settings.ts";

/** What other reviewers call the same settings. */
const SYNONYMS: [RegExp, string][] = [
  [/ignore|exclu|skip/, "exclude"],
  [/^(paths|files|only)$/, "include"],
  [/severity/, "min-severity"],
];

/** Reads a YAML mapping. `origin` names the file in errors. */
export async function parseYamlMapping(text: string, origin: string): Promise<Record<string, unknown>> {
  const { parse } = await import("yaml");
  if (text.includes("\0")) throw new Error(`${origin} is not UTF-8 text. Save it as UTF-8.`);
  let value: unknown;
  try {
    value = parse(text.replace(/\r\n?/g, "\n"), { logLevel: "error" }) ?? {};
  } catch (error) {
    const hint = /alias/i.test(messageOf(error)) ? ' Put quotes around a glob that starts with *, as in "*.md".' : "";
    throw new Error(`${origin} is not valid YAML: ${messageOf(error).split("\n")[0]?.replace(/:$/, "")}.${hint}`);
  }
  if (typeof value !== "object" || Array.isArray(value)) throw new Error(`${origin} must hold lines of "key: value".`);
  return value as Record<string, unknown>;
}

function unknownKey(key: string, value: unknown): Error {
  const allowed = settingEntries("file").map(({ name }) => name);
  const synonymOf = (word: string): string | undefined => SYNONYMS.find(([pattern]) => pattern.test(word))?.[1];
  const inner = value && typeof value === "object" ? Object.keys(value) : [];
  const nested = inner.map((word) => (allowed.includes(word) ? word : synonymOf(word))).find(Boolean);
  const hint = nested ? ` Did you mean "${nested}", at the top level?` : didYouMean(synonymOf(key) ?? key, allowed);
  return new Error(`${CONFIG_PATH} has the unknown key "${key}".${hint} It takes: ${allowed.join(", ")}.`);
}

export async function readConfigFile(files: RuleFiles): Promise<RawSettings> {
  const paths = (await files.list(".cline-review")).filter((path) => /\/config\.ya?ml$/i.test(path));
  const [path] = paths;
  if (!path) {
    const misplaced = (await files.list("")).find((name) => /^\.cline-review\.ya?ml$/i.test(name));
    if (misplaced) throw new Error(`${misplaced} is not read. Move it to ${CONFIG_PATH}.`);
    return {};
  }
  if (paths.length > 1) throw new Error(`Both ${paths.join(" and ")} exist. Keep only ${CONFIG_PATH}.`);

  const settings: RawSettings = {};
  for (const [key, value] of Object.entries(await parseYamlMapping((await files.read(path)) ?? "", path))) {
    const entry = settingEntries().find((known) => known.key.toLowerCase() === key.toLowerCase().replace(/[-_ ]/g, ""));
    if (!entry) throw unknownKey(key.toLowerCase(), value);
    if (!entry.sources.includes("file")) {
      throw new Error(`${path} may not set "${entry.name}". Give it in the workflow or where you start the command.`);
    }
    if (entry.key in settings) throw new Error(`${path} sets "${entry.name}" twice. Keep one.`);
    settings[entry.key] = value;
  }
  return settings;
}
