import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { devNull, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Git, GitError } from "../change/git.ts";
import type { Edit } from "./work-tree.ts";

const DIFF = ["diff", "--no-index", "--no-prefix", "--no-renames", "--text", "--no-color", "--no-ext-diff"];

/** A patch of the bytes on disk. It is made away from any repository or setting that could convert line ends. */
export async function patchOf(edits: Edit[]): Promise<Buffer> {
  if (edits.length === 0) return Buffer.alloc(0);
  const dir = await mkdtemp(join(tmpdir(), "cline-review-"));
  try {
    for (const { path, before, after, mode } of edits) {
      for (const [side, bytes] of Object.entries({ a: before, b: after })) {
        await mkdir(dirname(join(dir, side, path)), { recursive: true });
        await writeFile(join(dir, side, path), bytes, { mode });
      }
    }
    const git = new Git(dir, { GIT_DIR: devNull, GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: join(dir, "none") });
    await git.text(["-c", "core.autocrlf=false", ...DIFF, "--output=patch", "a", "b"]).catch((error) => {
      if (!(error instanceof GitError && error.code === 1)) throw error;
    });
    return await readFile(join(dir, "patch"));
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

function shellWord(word: string): string {
  if (process.platform === "win32") return `"${word}"`;
  return /^[\w/.@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Works from any folder. With --bare git reads no attributes, so it converts no line ends. */
export function applyCommand(root: string, patchPath: string): string {
  return `git -C ${shellWord(root)} --bare -c core.autocrlf=false apply --whitespace=nowarn ${shellWord(patchPath)}`;
}
