import * as core from "@actions/core";
import type { RawSettings } from "../config/resolve.ts";
import { SETTINGS, settingEntries } from "../config/settings.ts";
import { basicCredential } from "../github/scratch-repo.ts";
import type { Secrets } from "../secrets/secrets.ts";

export function readInputs(): RawSettings {
  return Object.fromEntries(settingEntries("action").map(({ key, name }) => [key, core.getInput(name)]));
}

/** The runner's masks cover the log; `secrets` covers all that is posted or written. */
export function maskKeys({ apiKey, githubToken }: RawSettings, secrets: Secrets): void {
  const variable = process.env[SETTINGS.apiKey.variable ?? ""]?.trim();
  for (const key of [apiKey, variable, githubToken, githubToken && basicCredential(String(githubToken))]) {
    // A placeholder such as "none" for a local server would blank that word out of the whole log.
    if (typeof key !== "string" || key.length < 8) continue;
    core.setSecret(key);
    secrets.add(key);
  }
}
