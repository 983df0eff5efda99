import { readdir, readFile, realpath } from "node:fs/promises";
import { join, posix, sep } from "node:path";
import { decode } from "../support/text.ts";
import type { Git } from "./git.ts";

/** The trusted place that settings, skills, conventions and attributes come from. */
export interface RuleFiles {
  read(path: string): Promise<string | undefined>;
  /** The paths of the files directly in a folder ("" is the root), sorted. */
  list(folder: string): Promise<string[]>;
}

export function commitFiles(git: Git, commit: string): RuleFiles {
  return {
    async read(path) {
      const bytes = await git.blob(`${commit}:${path}`);
      return bytes && decode(bytes);
    },
    async list(folder) {
      const listing = await git.text(["ls-tree", "-z", "--full-tree", commit, ...(folder ? [`${folder}/`] : [])]);
      return listing
        .split("\0")
        .filter((entry) => entry.startsWith("100"))
        .map((entry) => entry.slice(entry.indexOf("\t") + 1));
    },
  };
}

function ifAbsent<T>(fallback: T): (error: NodeJS.ErrnoException) => T {
  return (error) => {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes(error.code ?? "")) return fallback;
    throw error;
  };
}

export function folderFiles(root: string): RuleFiles {
  async function readInside(path: string): Promise<string | undefined> {
    const target = await realpath(join(root, path));
    // A link that leaves the folder would send a private file to the model.
    return target.startsWith(join(await realpath(root), sep)) ? decode(await readFile(target)) : undefined;
  }
  return {
    read: (path) => readInside(path).catch(ifAbsent(undefined)),
    async list(folder) {
      const entries = await readdir(join(root, folder), { withFileTypes: true }).catch(ifAbsent([]));
      return entries.flatMap((entry) => (entry.isDirectory() ? [] : posix.join(folder, entry.name))).sort();
    },
  };
}
