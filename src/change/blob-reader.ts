import { type ChildProcessWithoutNullStreams, type SpawnOptionsWithoutStdio, spawn } from "node:child_process";

/** Answers reads in order from one `git cat-file --batch`. */
export class BlobReader {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #waiting: PromiseWithResolvers<Buffer | undefined>[] = [];
  readonly #closed = Promise.withResolvers<void>();
  #failure: Error | undefined;
  #header = Buffer.alloc(0);
  #object: { isBlob: boolean; bytes: Buffer; filled: number } | undefined;

  constructor(args: string[], options: SpawnOptionsWithoutStdio) {
    let complaint = "";
    this.#child = spawn("git", args, options);
    this.#child.stdout.on("data", (chunk: Buffer) => this.#receive(chunk));
    this.#child.stderr.on("data", (chunk: Buffer) => {
      complaint += chunk;
    });
    this.#child.stdin.on("error", () => {});
    this.#child.on("error", (error) => {
      complaint = error.message;
    });
    this.#child.on("close", () => {
      this.#failure = new Error(`git could not read an object: ${complaint.trim() || "it was stopped"}`);
      for (const request of this.#waiting.splice(0)) request.reject(this.#failure);
      this.#closed.resolve();
    });
  }

  async read(name: string): Promise<Buffer | undefined> {
    if (this.#failure) throw this.#failure;
    // A line end would split the request in two, and a path that starts with ./ or ../ can end the process.
    if (/[\n\0]|\r$|:\.\.?\//.test(name)) return undefined;
    const request = Promise.withResolvers<Buffer | undefined>();
    this.#waiting.push(request);
    this.#child.stdin.write(`${name}\n`);
    return request.promise;
  }

  close(): Promise<void> {
    this.#child.kill();
    return this.#closed.promise;
  }

  #receive(chunk: Buffer): void {
    let rest = chunk;
    while (rest.length > 0) rest = this.#object ? this.#fill(this.#object, rest) : this.#readHeader(rest);
  }

  #readHeader(chunk: Buffer): Buffer {
    const end = chunk.indexOf("\n");
    this.#header = Buffer.concat([this.#header, end < 0 ? chunk : chunk.subarray(0, end)]);
    if (end < 0) return Buffer.alloc(0);
    const [, type, size] = /^[0-9a-f]+ (\w+) (\d+)$/.exec(this.#header.toString()) ?? [];
    this.#header = Buffer.alloc(0);
    if (size) this.#object = { isBlob: type === "blob", bytes: Buffer.allocUnsafe(Number(size) + 1), filled: 0 };
    else this.#waiting.shift()?.resolve(undefined);
    return chunk.subarray(end + 1);
  }

  #fill(object: { isBlob: boolean; bytes: Buffer; filled: number }, chunk: Buffer): Buffer {
    const copied = chunk.copy(object.bytes, object.filled);
    object.filled += copied;
    if (object.filled === object.bytes.length) {
      this.#waiting.shift()?.resolve(object.isBlob ? object.bytes.subarray(0, -1) : undefined);
      this.#object = undefined;
    }
    return chunk.subarray(copied);
  }
}
