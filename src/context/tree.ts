import type { Scope } from "../change/scope.ts";
import { type SkipRule, skipRule } from "../change/skip.ts";

export interface TreeFile {
  path: string;
  blob: string;
}

const ANY_HUNK = { oldStart: 1, oldCount: 0, newStart: 1, newCount: 1, heading: "", lines: [] };

/** The files at the head, changed or not. */
export class Tree {
  readonly #scope: Scope;
  readonly #reasonToSkip: SkipRule;
  #files: Promise<TreeFile[]> | undefined;

  constructor(scope: Scope) {
    this.#scope = scope;
    this.#reasonToSkip = skipRule(scope.ruleFiles, { include: [], exclude: [] });
  }

  /** Without links and submodules. */
  files(): Promise<TreeFile[]> {
    const { git, head } = this.#scope;
    this.#files ??= git
      .text(["ls-tree", "-r", "-z", "--full-tree", head])
      .then((listing) => [...listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)/g)])
      .then((rows) => rows.flatMap(([, mode = "", blob = "", path = ""]) => (/^100/.test(mode) ? { path, blob } : [])));
    return this.#files;
  }

  /** Whether a file would be reviewed if it were new: not generated, vendored or a lock file. */
  async isSource(path: string, opening?: string): Promise<boolean> {
    const asNew = { path, oldPath: path, status: "added", kind: "text" } as const;
    return !(await this.#reasonToSkip({ ...asNew, hunks: [ANY_HUNK] }, undefined, opening));
  }
}
