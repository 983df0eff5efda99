import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { plainText } from "../report/safe-text.ts";
import type { Secrets } from "../secrets/secrets.ts";

const KEPT_CHARACTERS = 200_000;
const MAX_OUTPUT = 8000;
const DRAIN_MS = 1000;

const PROVIDERS =
  "ANTHROPIC|OPENAI|AZURE|AZURE_OPENAI|GEMINI|GOOGLE|GOOGLE_GENERATIVE_AI|GOOGLE_VERTEX|OPENROUTER|OLLAMA|CLINE|GROQ|MISTRAL|DEEPSEEK|XAI|TOGETHER|FIREWORKS|CEREBRAS|AI_GATEWAY";
const WITHHELD = [
  /^INPUT_|^REVIEW_API_KEY$/i,
  new RegExp(`^(${PROVIDERS})_(API_KEY|AUTH_TOKEN)$`, "i"),
  /^AWS_(BEARER_TOKEN_BEDROCK|ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN)$|^GOOGLE_APPLICATION_CREDENTIALS$/i,
  /^(GITHUB|GH)_(ENTERPRISE_)?TOKEN$|^ACTIONS_.*(TOKEN|URL)/i,
  // Through these files a command could set the job's outputs and later steps' environment.
  /^GITHUB_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)$/i,
];

export interface TestRun {
  passed: boolean;
  timedOut: boolean;
  /** The end of standard output and error, masked. */
  output: string;
}

function environment(secrets: Secrets): NodeJS.ProcessEnv {
  const isSafe = ([name, value = ""]: [string, string | undefined]): boolean =>
    !WITHHELD.some((pattern) => pattern.test(name)) && secrets.mask(value) === value;
  return Object.fromEntries(Object.entries(process.env).filter(isSafe));
}

function killGroup({ pid }: ChildProcess): void {
  if (pid === undefined) return;
  try {
    if (process.platform === "win32") spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"], { windowsHide: true });
    else process.kill(-pid, "SIGKILL");
  } catch {
    // Nothing of the group is left.
  }
}

/** Runs the command through the shell. Nothing that it started in its process group outlives it. */
export async function runTests(
  command: string,
  dir: string,
  { signal, seconds, secrets }: { signal: AbortSignal; seconds: number; secrets: Secrets },
): Promise<TestRun> {
  if (signal.aborted) return { passed: false, timedOut: false, output: "" };
  const child = spawn(command, {
    cwd: dir,
    env: environment(secrets),
    shell: true,
    detached: process.platform !== "win32",
    stdio: ["ignore", "pipe", "pipe"],
    windowsHide: true,
  });
  const streams = [child.stdout, child.stderr];
  let [output, timedOut] = ["", false];
  const collect = (text: string): void => {
    output += text;
    if (output.length > 2 * KEPT_CHARACTERS) output = output.slice(-KEPT_CHARACTERS);
  };
  for (const stream of streams) stream.setEncoding("utf8").on("data", collect);

  const stop = (): void => killGroup(child);
  const timer = setTimeout(() => {
    timedOut = true;
    stop();
  }, seconds * 1000);
  signal.addEventListener("abort", stop);
  process.on("exit", stop);
  child.on("error", (error) => collect(`The command could not be started in ${dir}: ${error.message}`));
  child.on("exit", () => {
    clearTimeout(timer);
    stop();
    // A daemon that left the group may hold the pipes open for ever.
    for (const stream of streams) setTimeout(() => stream.destroy(), DRAIN_MS).unref();
  });
  const code = await new Promise((resolve) => child.on("close", resolve));
  clearTimeout(timer);
  signal.removeEventListener("abort", stop);
  process.off("exit", stop);

  // Masked before the last cut, which could leave half a secret.
  const masked = (await secrets.clean(plainText(output))).trim();
  const tail = masked.length > MAX_OUTPUT ? `[earlier output left out]\n${masked.slice(-MAX_OUTPUT)}` : masked;
  return { passed: code === 0 && !timedOut, timedOut, output: tail.toWellFormed() };
}
