import { posix } from "node:path";
import type { Change } from "../change/change.ts";
import { isTestPath } from "../checks/paths.ts";
import { remember } from "./cache.ts";
import { foldersOf } from "./closeness.ts";
import { familyOf } from "./languages.ts";
import { definedOn } from "./text-outline.ts";
import type { Tree, TreeFile } from "./tree.ts";
import { hashOfWord, WordFilter } from "./word-filter.ts";

const MAX_INDEX_BYTES = 32 * 2 ** 20;
const MAX_FILE_BYTES = 2 ** 20;
const FILES_PER_READ = 250;
const MAX_FILES_PER_NAME = 400;
const MAX_LINES_PER_FILE = 50;

interface IndexedFile {
  path: string;
  bytes: Buffer;
  words: WordFilter;
}

/** The files that hold a name as a word, and those among them that seem to define it. */
export interface Whereabouts {
  holders: string[];
  definers: string[];
}

function* linesWith({ bytes }: IndexedFile, name: string): Generator<string> {
  const word = new RegExp(`\\b${name}\\b`);
  for (let at = bytes.indexOf(name), seen = 0; at >= 0 && seen < MAX_LINES_PER_FILE; seen++) {
    const end = bytes.indexOf(10, at) + 1 || bytes.length;
    const line = bytes.toString("utf8", bytes.lastIndexOf(10, at) + 1, end).trimEnd();
    if (word.test(line)) yield line;
    at = bytes.indexOf(name, end);
  }
}

/**
 * Where names stand in the head's source. Each family of languages is read once a run, so a look-up starts no
 * process, and hundreds of partitions cost little more than one. It gives paths only, as its text is not masked.
 */
export class NameIndex {
  readonly #change: Change;
  readonly #tree: Tree;
  readonly #families = new Map<string, Promise<IndexedFile[]>>();
  readonly #found = new Map<string, Whereabouts>();

  constructor(change: Change, tree: Tree) {
    this.#change = change;
    this.#tree = tree;
  }

  /** As seen from the file at `from`. A name that stands nearly everywhere is found nowhere. */
  async find(name: string, from: string): Promise<Whereabouts> {
    const family = familyOf(from);
    const files = family ? await remember(this.#families, family, () => this.#read(family)) : [];
    return remember(this.#found, `${family} ${name}`, () => {
      const hash = hashOfWord(name);
      const likely = files.filter(({ words }) => words.mayHold(hash));
      const found: Whereabouts = { holders: [], definers: [] };
      for (const file of likely.length > MAX_FILES_PER_NAME ? [] : likely) {
        const lines = [...linesWith(file, name)];
        if (lines.length > 0) found.holders.push(file.path);
        if (lines.some((line) => definedOn(line)?.name === name)) found.definers.push(file.path);
      }
      return found;
    });
  }

  /** Source, and the tests beside changed ones. The nearest come first, in case not all fit. */
  async #worthReading(family: string): Promise<TreeFile[]> {
    const changed = this.#change.files.map(({ path }) => path);
    const skipped = new Set(
      this.#change.files.flatMap((file) => (file.skipReason && file.hunks.length ? file.path : [])),
    );
    const testFolders = new Set(changed.filter(isTestPath).map(posix.dirname));
    const changedFolders = new Set(changed.flatMap(foldersOf));
    return (await this.#tree.files())
      .filter(({ path }) => familyOf(path) === family && !skipped.has(path))
      .filter(({ path }) => !isTestPath(path) || testFolders.has(posix.dirname(path)))
      .map((file) => ({ ...file, shared: foldersOf(file.path).filter((folder) => changedFolders.has(folder)).length }))
      .sort((a, b) => b.shared - a.shared);
  }

  async #read(family: string): Promise<IndexedFile[]> {
    const waiting = await this.#worthReading(family);
    const files: IndexedFile[] = [];
    let total = 0;
    const read = async ({ path, blob }: TreeFile): Promise<IndexedFile | []> => {
      const bytes = (await this.#tree.isSource(path)) && (await this.#change.scope.git.blob(blob));
      if (!bytes || bytes.length > MAX_FILE_BYTES) return [];
      const opening = bytes.toString("utf8", 0, 1000);
      if (/generated/i.test(opening) && !(await this.#tree.isSource(path, opening))) return [];
      total += bytes.length;
      return { path, bytes, words: new WordFilter(bytes) };
    };
    while (waiting.length > 0 && total < MAX_INDEX_BYTES) {
      files.push(...(await Promise.all(waiting.splice(0, FILES_PER_READ).map(read))).flat());
    }
    return files;
  }
}
