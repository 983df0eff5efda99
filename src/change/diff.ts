import { type Git, GitError, literalPaths, MAX_OUTPUT_BYTES } from "./git.ts";
import { type Hunk, parseHunks } from "./hunks.ts";

export const MAX_FILES = 50_000;

export interface FileDiff {
  path: string;
  /** Differs from `path` only for a rename. */
  oldPath: string;
  status: "added" | "modified" | "deleted" | "renamed";
  kind: "text" | "binary" | "symlink" | "submodule";
  oldBlob?: string;
  newBlob?: string;
  hunks: Hunk[];
}

const NARROW_IT = "Review it in parts by naming folders, or choose a nearer base.";
const PATHS_PER_CALL = 50;
const KINDS: Record<string, FileDiff["kind"]> = { "120000": "symlink", "160000": "submodule" };
const STATUSES: Record<string, FileDiff["status"]> = { A: "added", D: "deleted", R: "renamed" };

const DIFF_TREE = ["-c", "diff.suppressBlankEmpty=false", "diff-tree", "-r", "-z", "--ignore-submodules=none"];
const WITH_PATCHES = [
  "--raw",
  "--patch",
  "--full-index",
  "--no-abbrev",
  "-U3",
  "-M",
  "-l2000",
  "--no-ext-diff",
  "--no-textconv",
  "--diff-algorithm=myers",
  "--indent-heuristic",
];

const pairOf = (oldBlob = "", newBlob = ""): string => `${oldBlob}..${newBlob}`;
const blobOrNone = (id = ""): string | undefined => (/^0*$/.test(id) ? undefined : id);

function parseFile(summary: string, oldPath: string, path: string): FileDiff {
  const [oldMode = "", newMode = "", oldId, newId, code = ""] = summary.slice(1).split(" ");
  // Git shows a link that became a file as a removal and an addition.
  const letter = code === "T" ? (KINDS[newMode] ? "D" : "A") : code.charAt(0);
  return {
    path,
    oldPath,
    status: STATUSES[letter] ?? "modified",
    kind: KINDS[letter === "D" ? oldMode : newMode] ?? "text",
    oldBlob: letter === "A" ? undefined : blobOrNone(oldId),
    newBlob: letter === "D" ? undefined : blobOrNone(newId),
    hunks: [],
  };
}

/** Patches are found by their pair of blob ids, so no quoted path ever has to be parsed. */
function parsePatches(output: Buffer, from: number): Map<string, Hunk[]> {
  const patches = new Map<string, Hunk[]>();
  for (let start = from; start < output.length;) {
    const end = output.indexOf("\ndiff --git ", start) + 1 || output.length;
    const patch = output.toString("utf8", start, end);
    const [, oldId, newId] = /\nindex (\w+)\.\.(\w+)/.exec(patch) ?? [];
    const hunks = parseHunks(patch);
    if (hunks.length > 0) patches.set(pairOf(blobOrNone(oldId), blobOrNone(newId)), hunks);
    start = end;
  }
  return patches;
}

function parseOutput(output: Buffer): FileDiff[] {
  let offset = 0;
  const field = (): string => {
    const start = offset;
    offset = output.indexOf(0, start) + 1;
    return output.toString("utf8", start, offset - 1);
  };
  const files: FileDiff[] = [];
  while (output[offset] === ":".charCodeAt(0)) {
    const [summary, oldPath] = [field(), field()];
    files.push(parseFile(summary, oldPath, / R\d+$/.test(summary) ? field() : oldPath));
  }
  const patches = parsePatches(output, offset);
  return files.map((file) => ({ ...file, hunks: patches.get(pairOf(file.oldBlob, file.newBlob)) ?? [] }));
}

async function diffTree(git: Git, args: string[], paths: string[], signal?: AbortSignal): Promise<Buffer> {
  try {
    return await git.bytes([...DIFF_TREE, ...args, "--", ...literalPaths(paths)], { signal });
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    if (error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") {
      throw new Error(`The diff is larger than the limit of ${MAX_OUTPUT_BYTES / 2 ** 20} MB. ${NARROW_IT}`);
    }
    if (!/unable to read|bad object|corrupt/.test(error.message)) throw error;
    throw new Error(
      `${error.message}. The repository lacks an object of this change: run "git fetch --refetch" or clone it again.`,
    );
  }
}

/** A file that was text at the base stays text, so that one NUL byte cannot hide a change. */
async function isBinary(git: Git, { oldBlob, newBlob }: FileDiff): Promise<boolean> {
  for (const blob of [oldBlob, newBlob]) {
    if (blob && (await git.blob(blob))?.subarray(0, 8000).includes(0) === false) return false;
  }
  return true;
}

/** Attributes in the work tree can make git call any file binary. The content decides here. */
async function revealText(git: Git, trees: string[], files: FileDiff[], signal?: AbortSignal): Promise<void> {
  const hidden: FileDiff[] = [];
  for (const file of files) {
    if (file.kind !== "text" || file.hunks.length > 0 || file.oldBlob === file.newBlob) continue;
    if (await isBinary(git, file)) file.kind = "binary";
    else hidden.push(file);
  }
  for (let start = 0; start < hidden.length; start += PATHS_PER_CALL) {
    const batch = hidden.slice(start, start + PATHS_PER_CALL);
    const paths = [...new Set(batch.flatMap((file) => [file.oldPath, file.path]))];
    const shown = parseOutput(await diffTree(git, [...WITH_PATCHES, "--text", ...trees], paths, signal));
    for (const file of batch)
      Object.assign(
        file,
        shown.find(({ path }) => path === file.path),
      );
  }
}

/** The files that differ between two trees, whatever the user's git configuration says. */
export async function diffTrees(
  git: Git,
  base: string,
  head: string,
  paths: string[] = [],
  signal?: AbortSignal,
): Promise<FileDiff[]> {
  const names = await diffTree(git, ["--name-only", "--no-renames", base, head], paths, signal);
  const count = names.toString("latin1").split("\0").length - 1;
  if (count > MAX_FILES) throw new Error(`The change has ${count} files, and the limit is ${MAX_FILES}. ${NARROW_IT}`);
  if (count === 0) return [];
  const files = parseOutput(await diffTree(git, [...WITH_PATCHES, base, head], paths, signal));
  await revealText(git, [base, head], files, signal);
  return files;
}
