import type { Change } from "../change/change.ts";
import { literalPaths } from "../change/git.ts";
import { cleanPath } from "../support/paths.ts";
import { plural, splitLines, truncate } from "../support/text.ts";
import { remember } from "./cache.ts";
import { NameIndex } from "./name-index.ts";
import { printable } from "./numbering.ts";
import type { Outline } from "./outline.ts";
import { Outliner } from "./outliner.ts";
import { searchCode } from "./search.ts";
import { showSymbol } from "./symbol.ts";
import { Tree } from "./tree.ts";

export interface SourceFile {
  lines: string[];
  outline: Outline;
}

const MAX_ANSWER_LENGTH = 14_000;
const COMMITS_SHOWN = 12;

/** The head of a change, as one run looks things up in it. All that it gives is masked. */
export class Codebase {
  readonly change: Change;
  readonly tree: Tree;
  readonly names: NameIndex;
  readonly #outliner = new Outliner();
  readonly #outlines = new Map<string, Promise<Outline>>();

  constructor(change: Change) {
    this.change = change;
    this.tree = new Tree(change.scope);
    this.names = new NameIndex(change, this.tree);
  }

  /** None for a file that is absent or binary. */
  async lines(path: string): Promise<string[]> {
    return (await this.change.sources.lines(path)) ?? [];
  }

  async file(path: string): Promise<SourceFile> {
    const lines = await this.lines(path);
    return { lines, outline: await remember(this.#outlines, path, () => this.#outliner.outline(path, lines)) };
  }

  async search(pattern: string, path?: string): Promise<string> {
    return this.#answer(await searchCode(this, pattern, path));
  }

  async symbol(name: string, path?: string): Promise<string> {
    return this.#answer(await showSymbol(this, name, path));
  }

  async list(folder: string): Promise<string> {
    const prefix = cleanPath(folder) && `${cleanPath(folder)}/`;
    const inside = (await this.tree.files()).flatMap(({ path }) =>
      path.startsWith(prefix) ? path.slice(prefix.length) : [],
    );
    const entries = [...Map.groupBy(inside, (path) => path.replace(/\/.*/s, "/"))].map(([name, files]) =>
      printable(name.endsWith("/") ? `${name} (${plural(files.length, "file")})` : name),
    );
    return this.#answer(entries.join("\n") || `There is no folder ${printable(folder)}.`);
  }

  async history(path: string): Promise<string> {
    const { git, history } = this.change.scope;
    if (!history) return "There is no history to read.";
    const oldPath = this.change.files.find((file) => file.path === cleanPath(path))?.oldPath;
    const paths = literalPaths([cleanPath(path), oldPath ?? ""].filter(Boolean));
    const format = ["--no-merges", `--max-count=${COMMITS_SHOWN}`, "--encoding=UTF-8", "--format=%x00%h %as %s"];
    const log = await this.change.secrets.clean(await git.text(["rev-list", ...format, history, "--", ...paths]));
    const commits = splitLines(log).flatMap((line) =>
      line[0] === "\0" ? printable(truncate(line.slice(1), 200)) : [],
    );
    if (commits.length === COMMITS_SHOWN) commits.push(`[Cut at the latest ${COMMITS_SHOWN} commits.]`);
    return this.#answer(commits.join("\n") || `No commit at hand touches ${printable(path)}.`);
  }

  #answer(text: string): string {
    const masked = this.change.secrets.mask(text);
    if (masked.length <= MAX_ANSWER_LENGTH) return masked;
    return `${masked.slice(0, masked.lastIndexOf("\n", MAX_ANSWER_LENGTH) + 1)}[Cut here. Ask for less, or read on in the file.]`;
  }
}
