import { lstatSync, type Stats } from "node:fs";
import { copyFile, mkdir, mkdtemp, readdir, readFile, rm, stat, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { messageOf } from "../support/errors.ts";
import { MAX_FILES } from "./diff.ts";
import { Git, literalPaths } from "./git.ts";
import { gitIn, type Repository } from "./repository.ts";

/** Loose git objects by their path in an object directory, in base64. */
export type LooseObjects = Record<string, string>;
type Omitted = { path: string; reason: string };

const MAX_FILE_BYTES = 100 * 2 ** 20;
const MAX_KEPT_BYTES = 20 * 2 ** 20;
/** A folder that is no repository seldom has a .gitignore to say so. */
const INSTALLED = ["node_modules/", "bower_components/", ".venv/", "venv/", "__pycache__/", ".hg/", ".svn/"];
const UPDATE_INDEX = [
  "-c",
  "core.looseCompression=1",
  "update-index",
  "--add",
  "--remove",
  "--replace",
  "-z",
  "--stdin",
];

// File names are bytes, so they travel as Latin-1 and reach git as they came.
const nameBytes = (name: string): Buffer => Buffer.from(name, "latin1");

/** Turns uncommitted work into trees, with an index and an object directory of its own: the repository is only read. */
export class Snapshot {
  readonly git: Git;
  /** Entries of the work tree that are in no tree. */
  readonly omitted: Omitted[] = [];
  readonly #dir: string;
  readonly #excludes: string[];

  private constructor(dir: string, git: Git, excludes: string[] = []) {
    this.#dir = dir;
    this.git = git;
    this.#excludes = excludes;
  }

  static async #create(prepare: (dir: string, env: NodeJS.ProcessEnv) => Promise<Snapshot>): Promise<Snapshot> {
    const dir = await mkdtemp(join(tmpdir(), "cline-review-"));
    try {
      await Promise.all(["objects/info", "restored"].map((name) => mkdir(join(dir, name), { recursive: true })));
      return await prepare(dir, { GIT_INDEX_FILE: join(dir, "index"), GIT_OBJECT_DIRECTORY: join(dir, "objects") });
    } catch (error) {
      await rm(dir, { recursive: true, force: true });
      throw error;
    }
  }

  static ofRepository(repository: Repository): Promise<Snapshot> {
    return Snapshot.#create(async (dir, env) => {
      await writeFile(join(dir, "objects/info/alternates"), `${repository.objects}\n${join(dir, "restored")}\n`);
      const index = await stat(repository.index).catch(() => undefined);
      if (index) {
        await copyFile(repository.index, join(dir, "index"));
        // Git rereads files that are as new as the index. A later time would hide an edit that kept a file's size.
        await utimes(join(dir, "index"), index.atime, Math.floor(index.mtimeMs / 1000));
      }
      return new Snapshot(dir, gitIn(repository, env));
    });
  }

  static ofFolder(root: string): Promise<Snapshot> {
    return Snapshot.#create(async (dir, env) => {
      const git = new Git(root, { ...env, GIT_DIR: join(dir, "git"), GIT_WORK_TREE: root });
      await git.text(["init", "--quiet", "--template="]);
      return new Snapshot(dir, git, INSTALLED);
    });
  }

  /** What is staged. */
  async indexTree(): Promise<string> {
    try {
      return await this.git.text(["write-tree", "--missing-ok"]);
    } catch (error) {
      const [unmerged] = await this.#unmerged();
      if (!unmerged) throw error;
      throw new Error(`${nameBytes(unmerged)} has a merge conflict. Resolve and stage it, or review without --staged.`);
    }
  }

  /** The work tree. `untracked` says which new files belong to it: those under `paths` that no pattern excludes. */
  async workTree(untracked?: { paths: string[]; excludes: string[] }): Promise<string> {
    const excludes = [...this.#excludes, ...(untracked?.excludes ?? [])].map((pattern) => `--exclude=${pattern}`);
    const others = untracked ? ["--others", "--exclude-standard", ...excludes, ...literalPaths(untracked.paths)] : [];
    await this.#store(await this.#list(["--modified", ...others]));
    return this.indexTree().catch(async () => {
      // An unmerged file that equals its one entry in the index does not count as modified.
      await this.#store(await this.#unmerged());
      return this.indexTree();
    });
  }

  /** The objects that only this snapshot holds, or undefined if they are too large to keep. */
  async looseObjects(folder: "objects" | "restored" = "objects"): Promise<LooseObjects | undefined> {
    const objects: LooseObjects = {};
    let bytes = 0;
    for (const name of await readdir(join(this.#dir, folder), { recursive: true })) {
      if (!/^[0-9a-f]{2}[\\/][0-9a-f]+$/.test(name)) continue;
      const content = await readFile(join(this.#dir, folder, name));
      bytes += content.length;
      if (bytes > MAX_KEPT_BYTES) return undefined;
      objects[name.replace("\\", "/")] = content.toString("base64");
    }
    return objects;
  }

  /** Brings back an earlier snapshot's objects, and tells whether `trees` are whole with them. */
  async restore(objects: LooseObjects, trees: string[]): Promise<boolean> {
    for (const [name, content] of Object.entries(objects)) {
      const path = join(this.#dir, "restored", name);
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, content, "base64");
    }
    const walk = ["rev-list", "--quiet", "--objects", "--missing=allow-promisor"];
    return (await this.git.attempt([...walk, ...trees.map((id) => `${id}^{tree}`), "--"])) !== undefined;
  }

  async dispose(): Promise<void> {
    await this.git.close();
    await rm(this.#dir, { recursive: true, force: true, maxRetries: 3 });
  }

  async #list(args: string[]): Promise<string[]> {
    return (await this.git.bytes(["ls-files", "-z", ...args])).toString("latin1").split("\0").slice(0, -1);
  }

  async #unmerged(): Promise<string[]> {
    return (await this.#list(["--unmerged"])).map((entry) => entry.slice(entry.indexOf("\t") + 1));
  }

  async #store(listed: string[]): Promise<void> {
    // Sorted, a file that became a folder leaves the index before that folder's files enter.
    const names = new Set(listed.sort());
    if (names.size > MAX_FILES) {
      throw new Error(`${names.size} files are new or changed, and the limit is ${MAX_FILES}. Add some to .gitignore.`);
    }
    const input = nameBytes(this.#storable(names).join("\0"));
    if (input.length === 0) return;
    await this.git.bytes(UPDATE_INDEX, { input }).catch((error) => {
      throw new Error(`The work tree could not be read. ${messageOf(error).replaceAll("\n", " ")}`);
    });
  }

  #storable(names: Set<string>): string[] {
    const statOf = (name: string): Stats | undefined => {
      try {
        return lstatSync(Buffer.concat([Buffer.from(`${this.git.dir}/`), nameBytes(name)]));
      } catch {
        return undefined;
      }
    };
    // The link replaces the folder's files in the index, and git refuses to look at them through it.
    const isBehindNewLink = (name: string): boolean =>
      [...name.matchAll(/\//g)]
        .map(({ index }) => name.slice(0, index))
        .some((folder) => names.has(folder) && statOf(folder)?.isSymbolicLink());
    const omit = (name: string, reason: string): false => {
      this.omitted.push({ path: nameBytes(name).toString(), reason });
      return false;
    };
    return [...names].filter((name) => {
      if (name.endsWith("/")) return omit(name.slice(0, -1), "nested git repository");
      if (isBehindNewLink(name)) return false;
      return (statOf(name)?.size ?? 0) <= MAX_FILE_BYTES || omit(name, `larger than ${MAX_FILE_BYTES / 2 ** 20} MB`);
    });
  }
}
