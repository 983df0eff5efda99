import { severityRank } from "../report/report.ts";
import { DEFAULT_MAX_COST, type SettingKey, type Settings, settingEntries } from "./settings.ts";

/** Unchecked values: flags, Action inputs or the repository's file. */
export type RawSettings = Partial<Record<SettingKey, unknown>>;

export const CONFIG_PATH = ".cline-review/config.yml";

function present(value: unknown): unknown {
  return (typeof value === "string" ? value.trim() || undefined : value) ?? undefined;
}

/** A flag or input wins over the environment, which wins over the file. */
export function resolveSettings(given: RawSettings, file: RawSettings = {}, env = process.env): Settings {
  const pairs = settingEntries().map(({ key, name, schema, variable }) => {
    const sources: [string, unknown][] = [
      [name, given[key]],
      [variable ?? name, variable && env[variable]],
      [`${name} in ${CONFIG_PATH}`, file[key]],
    ];
    const [origin, value] = sources.find(([, candidate]) => present(candidate) !== undefined) ?? [name];
    const parsed = schema.safeParse(present(value));
    if (!parsed.success)
      throw new Error(`${origin} ${parsed.error.issues[0]?.message}, but is ${JSON.stringify(value)}.`);
    return [key, parsed.data];
  });
  const settings = Object.fromEntries(pairs) as Settings;

  if (settings.maxCost && present(given.maxCost) === undefined) {
    settings.maxCost = Math.min(settings.maxCost, DEFAULT_MAX_COST);
  }
  // A gate on findings that are never reported could not fail.
  if (settings.failOn !== "never" && severityRank(settings.failOn) > severityRank(settings.minSeverity)) {
    settings.minSeverity = settings.failOn;
  }
  return settings;
}
