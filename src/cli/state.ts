import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Repository } from "../change/repository.ts";
import type { Memory } from "../review/memory.ts";
import { digest } from "../support/text.ts";
import type { LastReview, ReviewedTree } from "./state-schema.ts";

const VERSION = "1";
const KEPT = { memory: 40, tree: 10, last: 1, undo: 20 };
type Shelf = keyof typeof KEPT;

/** A memory belongs to one scope, and fits any scope that turns out to be the same pair of trees. */
export interface MemoryName {
  scope: unknown[];
  change: unknown[];
}

const nameOf = (parts: unknown[]): string => digest(JSON.stringify(parts));

/**
 * What runs leave for later ones, under the git directory. Each record is one file that is replaced whole, so runs
 * need no lock. A record that is damaged or of another version reads as absent.
 */
export class State {
  readonly #dir: string;

  constructor(repository: Repository) {
    this.#dir = join(repository.gitDir, "cline-review");
  }

  async memory({ scope, change }: MemoryName): Promise<Memory | undefined> {
    const names = await this.#newestFirst("memory");
    const name =
      names.find((one) => one.endsWith(`-${nameOf(change)}`)) ?? names.find((one) => one.startsWith(nameOf(scope)));
    if (!name) return undefined;
    return (await import("../review/memory-schema.ts")).parseMemory(await this.#read("memory", name));
  }

  saveMemory({ scope, change }: MemoryName, memory: Memory): Promise<void> {
    const isOutdated = (name: string): boolean => name.startsWith(nameOf(scope));
    return this.#save("memory", `${nameOf(scope)}-${nameOf(change)}`, memory, isOutdated);
  }

  async reviewedTree(line: unknown[]): Promise<ReviewedTree | undefined> {
    return (await import("./state-schema.ts")).treeSchema.safeParse(await this.#read("tree", nameOf(line))).data;
  }

  saveReviewedTree(line: unknown[], tree: ReviewedTree): Promise<void> {
    return this.#save("tree", nameOf(line), tree);
  }

  async lastReview(): Promise<LastReview | undefined> {
    return (await import("./state-schema.ts")).lastSchema.safeParse(await this.#read("last", "review")).data;
  }

  saveLastReview(last: LastReview): Promise<void> {
    return this.#save("last", "review", last);
  }

  /** Gives the patch's path. */
  async saveUndo(name: string, patch: Buffer): Promise<string> {
    await this.#write("undo", name, patch);
    return join(this.#dir, "undo", name);
  }

  async #read(shelf: Shelf, name: string): Promise<unknown> {
    const text = await readFile(join(this.#dir, shelf, name), "utf8").catch(() => "");
    const json = text.slice(text.indexOf("\n") + 1);
    return text.startsWith(`${VERSION} ${digest(json)}\n`) ? JSON.parse(json) : undefined;
  }

  #save(shelf: Shelf, name: string, record: object, isOutdated?: (name: string) => boolean): Promise<void> {
    const json = JSON.stringify(record);
    return this.#write(shelf, name, `${VERSION} ${digest(json)}\n${json}`, isOutdated);
  }

  async #write(shelf: Shelf, name: string, content: string | Buffer, isOutdated = (_: string) => false): Promise<void> {
    const folder = join(this.#dir, shelf);
    const draft = join(this.#dir, `${randomUUID()}.tmp`);
    await mkdir(folder, { recursive: true });
    try {
      await writeFile(draft, content, { mode: 0o600 });
      await rename(draft, join(folder, name));
    } finally {
      await rm(draft, { force: true });
    }
    const others = (await this.#newestFirst(shelf)).filter((other) => other !== name);
    const surplus = others.filter((other, index) => isOutdated(other) || index + 1 >= KEPT[shelf]);
    await Promise.allSettled(surplus.map((other) => rm(join(folder, other))));
  }

  async #newestFirst(shelf: Shelf): Promise<string[]> {
    const folder = join(this.#dir, shelf);
    const names = await readdir(folder).catch(() => []);
    const timeOf = async (name: string): Promise<number> =>
      (await stat(join(folder, name)).catch(() => {}))?.mtimeMs ?? 0;
    const dated = await Promise.all(names.map(async (name) => ({ name, time: await timeOf(name) })));
    return dated.sort((a, b) => b.time - a.time).map(({ name }) => name);
  }
}
