import { realpathSync, statSync } from "node:fs";
import { type RawSettings, resolveSettings } from "../config/resolve.ts";
import { type Settings, settingEntries } from "../config/settings.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { deadlineSignal } from "../support/deadline.ts";
import type { Invocation } from "./arguments.ts";
import { ProgressView } from "./progress.ts";

/** What every command works with. */
export interface Run extends Invocation {
  /** A real path. */
  cwd: string;
  /** The flags that are settings. */
  given: RawSettings;
  /** Without the repository's file. */
  settings: Settings;
  secrets: Secrets;
  /** Fires at the timeout and on Ctrl-C. */
  signal: AbortSignal;
  progress: ProgressView;
  end(): void;
}

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** npm and npx pass on a Ctrl-C that the terminal has already delivered. */
const ECHO_MILLISECONDS = 500;

export function startRun(invocation: Invocation, secrets: Secrets): Run {
  const { flags } = invocation;
  const folder = flags.cwd ?? ".";
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`--cwd "${folder}" is not a folder.`);
  const given = Object.fromEntries(
    settingEntries("flag").flatMap(({ key }) => (key in flags ? [[key, flags[key]]] : [])),
  );
  const settings = resolveSettings(given);
  secrets.add(settings.apiKey);

  const progress = new ProgressView();
  const interruption = new AbortController();
  let interruptedAt: number | undefined;
  function interrupt(): void {
    interruptedAt ??= Date.now();
    if (Date.now() - interruptedAt > ECHO_MILLISECONDS) process.exit(2);
    interruption.abort(new Error("The run was interrupted."));
  }
  for (const name of STOP_SIGNALS) process.on(name, interrupt);

  return {
    ...invocation,
    cwd: realpathSync.native(folder),
    given,
    settings,
    secrets,
    signal: AbortSignal.any([interruption.signal, deadlineSignal(settings.timeout)]),
    progress,
    end() {
      progress.stop();
      for (const name of STOP_SIGNALS) process.off(name, interrupt);
    },
  };
}
