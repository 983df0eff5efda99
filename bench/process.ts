import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { withFolder } from "./repository.ts";

export interface Command {
  argv: string[];
  cwd: string;
  env?: Record<string, string>;
}

export interface Outcome {
  start: number;
  end: number;
  status: number | null;
  stdout: string;
  stderr: string;
  /** Of the largest process in the tree; null where the system has no time(1). */
  peakMegabytes: number | null;
}

const TIME = "/usr/bin/time";

/** A reviewer may give its model a shell, so it inherits no more of the environment than it needs to start. */
const INHERITED = /^(PATH|PATHEXT|SYSTEMROOT|HOME|USERPROFILE|TMPDIR|TEMP|TMP|LANG|DEBUG)$/i;

export function runCommand({ argv, cwd, env }: Command): Promise<Outcome> {
  return withFolder(async (folder) => {
    const usageFile = join(folder, "usage");
    const mac = process.platform === "darwin";
    const wrapper = existsSync(TIME) ? [TIME, ...(mac ? ["-l"] : ["-f", "%M maximum resident"]), "-o", usageFile] : [];
    const [program = "", ...args] = [...wrapper, ...argv];
    const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name)));

    const start = performance.now();
    const child = spawn(program, args, { cwd, env: { ...inherited, ...env }, stdio: ["ignore", "pipe", "pipe"] });
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    const end = performance.now();

    const peak = (await readFile(usageFile, "utf8").catch(() => "")).match(/(\d+)\s+maximum resident/)?.[1];
    return { start, end, status, stdout, stderr, peakMegabytes: peak ? Number(peak) / (mac ? 2 ** 20 : 1024) : null };
  });
}

/** Runs a script's main function, and shows a failure as one message. */
export async function runScript(main: () => Promise<void>): Promise<void> {
  try {
    await main();
  } catch (error) {
    console.error(process.env.DEBUG ? error : (error as Error).message);
    process.exitCode = 2;
  }
}
