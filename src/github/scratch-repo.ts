import { existsSync } from "node:fs";
import { copyFile, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getExecOutput } from "@actions/exec";
import { Git } from "../change/git.ts";
import { collapseSpace, truncate } from "../support/text.ts";
import { type Checkout, gitConfigEnv, inspectCheckout } from "./checkout.ts";
import { unlessAborted } from "./time-limits.ts";

export interface Remote {
  url: string;
  token: string | undefined;
  /** The refs that lead to the commits, for a server that refuses to send a commit by its id. */
  refs: string[];
}

const WHOLE_HISTORY = `--depth=${2 ** 31 - 1}`;

/** The form in which git sends a token. It needs masking as much as the token does. */
export function basicCredential(token: string): string {
  return Buffer.from(`x-access-token:${token}`).toString("base64");
}

function fetchSettings({ url, token }: Remote): [string, string][] {
  const header = `http.${new URL(url).origin}/.extraheader`;
  return Object.entries({
    "gc.auto": ["0"],
    "maintenance.auto": ["false"],
    "fetch.unpackLimit": ["1"],
    // @actions/exec cannot stop a child, so a stalled fetch has to end itself.
    "http.lowSpeedLimit": ["1"],
    "http.lowSpeedTime": ["60"],
    // The empty value drops a header that is configured already: GitHub refuses two.
    [header]: token ? ["", `AUTHORIZATION: basic ${basicCredential(token)}`] : [],
  }).flatMap(([key, values]) => values.map((value): [string, string] => [key, value]));
}

/** A temporary bare repository that borrows the checkout's objects, so that fetching leaves the checkout as it was. */
export class ScratchRepo {
  readonly git: Git;
  readonly checkout: Checkout | undefined;

  private constructor(dir: string, checkout: Checkout | undefined) {
    this.git = new Git(dir, { GIT_DIR: dir });
    this.checkout = checkout;
  }

  static async create(cwd: string): Promise<ScratchRepo> {
    const checkout = await inspectCheckout(cwd);
    const dir = await mkdtemp(join(process.env.RUNNER_TEMP || tmpdir(), "cline-review-git-"));
    const scratch = new ScratchRepo(dir, checkout);
    await scratch.git.text(["init", "--quiet", "--bare", "--template="]);
    if (checkout?.objects) {
      await writeFile(join(dir, "objects", "info", "alternates"), `${checkout.objects}\n`);
      if (existsSync(checkout.shallowFile)) await copyFile(checkout.shallowFile, join(dir, "shallow"));
    }
    return scratch;
  }

  get isShallow(): boolean {
    return existsSync(join(this.git.dir, "shallow"));
  }

  async #missing(commits: string[]): Promise<string[]> {
    const answer = await this.git.text(["cat-file", "--batch-check"], { input: `${commits.join("\n")}\n` });
    return [...new Set(commits)].filter((commit) => !answer.includes(`${commit} commit `));
  }

  /** Makes sure that these commits are here, each with all its files. */
  async fetch(commits: string[], remote: Remote, signal: AbortSignal): Promise<void> {
    const missing = await this.#missing(commits);
    if (missing.length === 0) return;
    const env = { ...process.env, ...this.git.env, GIT_TERMINAL_PROMPT: "0", ...gitConfigEnv(fetchSettings(remote)) };
    const options = { cwd: this.git.dir, env: env as Record<string, string>, silent: true, ignoreReturnCode: true };
    const depth = this.checkout?.objects && !this.isShallow ? [] : ["--depth=1"];
    // The checkout's own remote may be the only way in, as with an SSH key.
    const attempts = [...new Set([remote.url, this.checkout?.origin ?? remote.url])].flatMap((url) => [
      [...depth, "--", url, ...missing],
      ...(remote.refs.length > 0 ? [[WHOLE_HISTORY, "--", url, ...remote.refs]] : []),
    ]);

    let complaint = "";
    for (const attempt of attempts) {
      const args = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", ...attempt];
      const { exitCode, stderr } = await unlessAborted(getExecOutput("git", args, options), signal);
      if (exitCode === 0 && (await this.#missing(missing)).length === 0) return;
      complaint ||= truncate(collapseSpace(stderr), 300);
    }
    throw new Error(
      `Could not fetch ${missing.map((commit) => commit.slice(0, 7)).join(" and ")} (${complaint}). ` +
        'Give the token the permission "contents: read", or check out with "fetch-depth: 0".',
    );
  }

  async dispose(): Promise<void> {
    await this.git.close();
    // A leftover in the temporary folder is no reason to fail a finished review.
    await rm(this.git.dir, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
  }
}

/** Builds something on a new scratch repository, and removes the repository if that fails. */
export async function onScratchRepo<T>(cwd: string, build: (scratch: ScratchRepo) => Promise<T>): Promise<T> {
  const scratch = await ScratchRepo.create(cwd);
  try {
    return await build(scratch);
  } catch (error) {
    await scratch.dispose();
    throw error;
  }
}
