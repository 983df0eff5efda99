import type { Side } from "../report/report.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { decode, splitLines } from "../support/text.ts";
import type { FileDiff } from "./diff.ts";
import type { Scope } from "./scope.ts";

const CACHED_FILES = 200;

/** The files of a scope's two trees, as the model may see them: by line, with secrets masked. */
export class Sources {
  readonly #scope: Scope;
  readonly #secrets: Secrets;
  readonly #changed: Map<string, FileDiff>;
  readonly #cache = new Map<string, Promise<string[] | undefined>>();

  constructor(scope: Scope, secrets: Secrets, files: FileDiff[] = []) {
    this.#scope = scope;
    this.#secrets = secrets;
    this.#changed = new Map(files.map((file) => [file.path, file]));
  }

  /** Undefined for a file that is absent or binary. On the LEFT, a renamed file answers to its new path too. */
  lines(path: string, side: Side = "RIGHT"): Promise<string[] | undefined> {
    const key = `${side}:${path}`;
    const lines = this.#cache.get(key) ?? this.#read(path, side);
    this.#cache.delete(key);
    this.#cache.set(key, lines);
    if (this.#cache.size > CACHED_FILES) this.#cache.delete(this.#cache.keys().next().value ?? key);
    return lines;
  }

  async #read(path: string, side: Side): Promise<string[] | undefined> {
    const { git, base, head } = this.#scope;
    const changed = this.#changed.get(path);
    const [blob, tree] = side === "LEFT" ? [changed?.oldBlob, base] : [changed?.newBlob, head];
    const bytes = await git.blob(blob ?? `${tree}:${path}`);
    if (!bytes || (changed ? changed.kind === "binary" : bytes.subarray(0, 8000).includes(0))) return undefined;
    const text = decode(bytes);
    await this.#secrets.scan(text, path);
    return splitLines(this.#secrets.mask(text));
  }
}
