import { randomUUID } from "node:crypto";
import { access, chmod, chown, constants, lstat, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf } from "../support/errors.ts";

export interface Edit {
  path: string;
  before: Buffer;
  after: Buffer;
  mode: number;
}

/** Windows also reads ".git." and "git~1" as the git directory. */
const GIT_DIRECTORY = /^(\.git|git~1)[. ]*(:.*)?$/i;

/** Reads a file that may be edited: a plain, writable one, inside the work tree and outside .git, with no link on the way. */
export async function readEditable(root: string, path: string): Promise<{ bytes: Buffer; mode: number }> {
  const segments = path.split(process.platform === "win32" ? /[\\/]/ : "/");
  if (segments.some((name) => ["", ".", ".."].includes(name))) {
    throw new Error(`${path} is not a path inside the work tree. Give it from the root.`);
  }
  if (segments.some((name) => GIT_DIRECTORY.test(name))) throw new Error(`${path} is in a git directory.`);
  let file = root;
  for (const name of segments) {
    file = join(file, name);
    const stats = await lstat(file).catch(() => undefined);
    if (!stats) throw new Error(`${path} does not exist.`);
    if (stats.isSymbolicLink()) throw new Error(`${path} is reached through a symbolic link.`);
  }
  const stats = await lstat(file);
  if (!stats.isFile()) throw new Error(`${path} is not a file.`);
  await access(file, constants.W_OK).catch(() => Promise.reject(new Error(`${path} is read-only.`)));
  return { bytes: await readFile(file), mode: stats.mode & 0o7777 };
}

export function changedMeanwhile(path: string): Error {
  return new Error(`${path} changed meanwhile, so it was left alone.`);
}

/** The new content is written beside the file and renamed over it, so that a full disk cannot leave half of it. */
async function write(root: string, { path, before, after }: Edit): Promise<void> {
  const { bytes, mode } = await readEditable(root, path);
  if (!bytes.equals(before)) throw changedMeanwhile(path);
  const file = join(root, path);
  const draft = join(dirname(file), `.cline-review-${randomUUID()}`);
  try {
    await writeFile(draft, after, { flag: "wx", mode: 0o600 });
    // Only the superuser can give a file away, and only then would the owner change.
    await lstat(file).then(({ uid, gid }) => chown(draft, uid, gid).catch(() => {}));
    await chmod(draft, mode);
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}

export function reversed(edit: Edit): Edit {
  return { ...edit, before: edit.after, after: edit.before };
}

/** Takes edits back, and gives those that could not be, with the reason. */
export async function rollBack(root: string, edits: Edit[]): Promise<{ edit: Edit; reason: string }[]> {
  const stuck = [];
  for (const edit of edits) {
    try {
      await write(root, reversed(edit));
    } catch (error) {
      stuck.push({ edit, reason: messageOf(error) });
    }
  }
  return stuck;
}

/** Writes the edits in order, up to the first that fails. */
export async function applyEdits(root: string, edits: Edit[]): Promise<{ written: Edit[]; failure?: string }> {
  for (const [index, edit] of edits.entries()) {
    try {
      await write(root, edit);
    } catch (error) {
      return { written: edits.slice(0, index), failure: messageOf(error) };
    }
  }
  return { written: edits };
}
