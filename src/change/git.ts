import { execFile } from "node:child_process";
import { devNull } from "node:os";
import { BlobReader } from "./blob-reader.ts";

export const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

// Reading must not start the repository's hooks, nor write beside its index.
const FIXED_OPTIONS = [
  "--no-replace-objects",
  "--no-optional-locks",
  ...[`core.hooksPath=${devNull}`, "core.fsmonitor=false", "core.splitIndex=false", "core.safecrlf=false"].flatMap(
    (setting) => ["-c", setting],
  ),
];

// Each of these would change what a diff says or how a path is matched.
const IGNORED_VARIABLES = [
  "GIT_DIFF_OPTS",
  "GIT_EXTERNAL_DIFF",
  "GIT_GLOB_PATHSPECS",
  "GIT_NOGLOB_PATHSPECS",
  "GIT_ICASE_PATHSPECS",
  "GIT_LITERAL_PATHSPECS",
];

export class GitError extends Error {
  /** Git's exit status, or Node's code if git did not run to its end. */
  readonly code: number | string | undefined;

  constructor(message: string, code: number | string | undefined) {
    super(message);
    this.code = code;
  }
}

export interface GitOptions {
  input?: string | Buffer;
  signal?: AbortSignal;
  maxBytes?: number;
}

/** Runs git in one repository. `env` adds to the process's environment. */
export class Git {
  readonly dir: string;
  readonly env: NodeJS.ProcessEnv;
  #blobs: BlobReader | undefined;

  constructor(dir: string, env: NodeJS.ProcessEnv = {}) {
    this.dir = dir;
    this.env = env;
  }

  #spawnOptions(): { cwd: string; env: NodeJS.ProcessEnv; windowsHide: true } {
    const inherited = Object.entries(process.env).filter(([name]) => !IGNORED_VARIABLES.includes(name));
    return {
      cwd: this.dir,
      env: { ...Object.fromEntries(inherited), LC_ALL: "C", GIT_TERMINAL_PROMPT: "0", ...this.env },
      windowsHide: true,
    };
  }

  bytes(args: string[], { input, signal, maxBytes = MAX_OUTPUT_BYTES }: GitOptions = {}): Promise<Buffer> {
    const options = { ...this.#spawnOptions(), encoding: "buffer", maxBuffer: maxBytes, signal } as const;
    return new Promise((resolve, reject) => {
      const child = execFile("git", [...FIXED_OPTIONS, ...args], options, (error, stdout, stderr) => {
        if (!error) return resolve(stdout);
        if (error.code === "ENOENT")
          return reject(new GitError("git was not found. Install it and put it on the PATH.", error.code));
        reject(new GitError(`git failed: ${stderr.toString().trim() || error.message}`, error.code ?? undefined));
      });
      // A git that ends early closes its input; its exit status tells why.
      child.stdin?.on("error", () => {}).end(input);
    });
  }

  /** Standard output without its last line end. */
  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\r?\n$/, "");
  }

  /** For questions that git answers with a failure, such as whether a ref exists. */
  async attempt(args: string[], options?: GitOptions): Promise<string | undefined> {
    try {
      return await this.text(args, options);
    } catch (error) {
      if (error instanceof GitError && typeof error.code === "number") return undefined;
      throw error;
    }
  }

  commitOf(ref: string): Promise<string | undefined> {
    return this.attempt(["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]);
  }

  emptyTree(): Promise<string> {
    return this.text(["hash-object", "-t", "tree", "--stdin"]);
  }

  /** A blob by its id or as TREE:PATH, through one long-lived process. Undefined if there is no such blob. */
  blob(name: string): Promise<Buffer | undefined> {
    this.#blobs ??= new BlobReader([...FIXED_OPTIONS, "cat-file", "--batch"], this.#spawnOptions());
    return this.#blobs.read(name);
  }

  async close(): Promise<void> {
    const blobs = this.#blobs;
    this.#blobs = undefined;
    await blobs?.close();
  }
}

export function literalPaths(paths: string[]): string[] {
  return paths.map((path) => `:(top,literal)${path}`);
}
