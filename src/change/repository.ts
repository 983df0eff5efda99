import { existsSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { Git, GitError } from "./git.ts";

export interface Repository {
  /** Absent in a bare repository. */
  root?: string;
  /** A linked worktree has its own. */
  gitDir: string;
  objects: string;
  /** Inside a hook, the index that is about to be committed. */
  index: string;
  isShallow: boolean;
}

const QUESTIONS = [
  "--is-inside-work-tree",
  "--is-shallow-repository",
  "--absolute-git-dir",
  ...["--git-path", "objects"],
  ...["--git-path", "index"],
  "--show-cdup",
];

/** The repository around a folder, given by its real path. */
export async function findRepository(cwd: string): Promise<Repository | undefined> {
  try {
    const answers = await new Git(cwd).text(["rev-parse", ...QUESTIONS]);
    const [inWorkTree, shallow, gitDir = "", objects = "", index = "", up = ""] = answers.split("\n");
    return {
      root: inWorkTree === "true" ? resolve(cwd, up) : undefined,
      gitDir: resolve(gitDir),
      objects: resolve(cwd, objects),
      index: resolve(cwd, index),
      isShallow: shallow === "true",
    };
  } catch (error) {
    if (error instanceof GitError && /not a git repository \(or any/.test(error.message)) return undefined;
    throw error;
  }
}

/** Hooks set these variables relative to where they start, so they are pinned. */
export function gitIn({ root, gitDir }: Repository, env: NodeJS.ProcessEnv = {}): Git {
  return new Git(root ?? gitDir, { GIT_DIR: gitDir, GIT_WORK_TREE: root, ...env });
}

export function isMerging({ gitDir }: Repository): boolean {
  return existsSync(resolve(gitDir, "MERGE_HEAD"));
}

/** A path as git spells it, or undefined if it lies outside `root`. The root itself is "". */
export function pathWithin(root: string, path: string): string | undefined {
  const inside = relative(root, path);
  return isAbsolute(inside) || inside.split(sep)[0] === ".." ? undefined : inside.replaceAll(sep, "/");
}
