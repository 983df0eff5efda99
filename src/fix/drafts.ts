import pLimit from "p-limit";
import type { Scope } from "../change/scope.ts";
import { replaceOnce } from "./replace.ts";
import { changedMeanwhile, type Edit, readEditable } from "./work-tree.ts";

/** One pass's edits. They stay in memory until it has ended well, so a pass that fails has written nothing. */
export class Drafts {
  readonly #scope: Scope;
  readonly #root: string;
  readonly #edits = new Map<string, Edit>();
  readonly #inTurn = pLimit(1);

  constructor(scope: Scope, root: string) {
    this.#scope = scope;
    this.#root = root;
  }

  get edits(): Edit[] {
    return [...this.#edits.values()].filter(({ before, after }) => !before.equals(after));
  }

  /** Throws to refuse. */
  replace(path: string, oldText: string, newText: string): Promise<void> {
    return this.#inTurn(async () => {
      const edit = this.#edits.get(path) ?? (await this.#open(path));
      this.#edits.set(path, { ...edit, after: replaceOnce(edit.after, oldText, newText) });
    });
  }

  async #open(path: string): Promise<Edit> {
    const { git, head } = this.#scope;
    const { bytes, mode } = await readEditable(this.#root, path);
    const reviewed = await git.blob(`${head}:${path}`);
    if (!reviewed) throw new Error(`${path} is no part of the reviewed code.`);
    if (bytes.includes(0)) throw new Error(`${path} is binary or UTF-16.`);
    if (!reviewed.equals(bytes)) {
      // Git may have converted line ends on the way into the tree.
      const stored = await git.text(["hash-object", "--stdin", `--path=${path}`], { input: bytes });
      if (stored !== (await git.text(["rev-parse", `${head}:${path}`]))) throw changedMeanwhile(path);
    }
    return { path, before: bytes, after: bytes, mode };
  }
}
