import type { Git } from "./git.ts";
import type { RuleFiles } from "./rule-files.ts";

/** What the author says the change is for. Untrusted. */
export interface Intent {
  title?: string;
  description?: string;
  commits: string[];
}

/** Every review is of a pair of git trees. An audit starts from the empty one. */
export interface Scope {
  kind: "change" | "audit";
  git: Git;
  /** Ids of commits or trees. */
  base: string;
  head: string;
  /** Files and folders to keep to, from the repository's root. Empty means all. */
  paths: string[];
  intent: Intent;
  ruleFiles: RuleFiles;
  /** The commit whose log explains the code, where there is one. */
  history?: string;
  /** Entries of the work tree that no tree can hold. */
  omitted?: { path: string; reason: string }[];
  /**
   * Where tests may run and reports were made: a folder and the tree that it holds, which is the head or its
   * test merge. Otherwise the reason why tests may not run.
   */
  workTree: { dir: string; tree: string } | { refusal: string };
  dispose(): Promise<void>;
}

export async function commitSubjects(git: Git, base: string, head: string): Promise<string[]> {
  const log = await git.attempt([
    "rev-list",
    "--no-merges",
    "--max-count=20",
    "--format=%x00%s",
    `${base}..${head}`,
    "--",
  ]);
  return [...(log ?? "").matchAll(/^\0(.*)$/gm)].map(([, subject = ""]) => subject).reverse();
}
