import pLimit from "p-limit";
import type { SecretHit, Secrets } from "../secrets/secrets.ts";
import { decode } from "../support/text.ts";
import { diffTrees, type FileDiff } from "./diff.ts";
import type { Scope } from "./scope.ts";
import { skipRule } from "./skip.ts";
import { Sources } from "./sources.ts";

/** The hunks hold the code as it is: mask whatever leaves the process. */
export interface ChangedFile extends FileDiff {
  /** Why the model is not shown this file. */
  skipReason?: string;
  /** Bytes at the head. */
  size: number;
  /** Secrets anywhere in the head's version, changed or not. */
  secretHits: SecretHit[];
}

export interface Change {
  scope: Scope;
  files: ChangedFile[];
  sources: Sources;
  secrets: Secrets;
}

const FILES_IN_FLIGHT = 16;

export async function loadChange(
  scope: Scope,
  globs: { include: string[]; exclude: string[] },
  secrets: Secrets,
  signal?: AbortSignal,
): Promise<Change> {
  const { git } = scope;
  const reasonToSkip = skipRule(scope.ruleFiles, globs);

  async function inspect(file: FileDiff): Promise<ChangedFile> {
    signal?.throwIfAborted();
    const read = (blob?: string): Promise<Buffer | undefined> | undefined =>
      blob && file.kind !== "submodule" ? git.blob(blob) : undefined;
    const blobs = await Promise.all([read(file.oldBlob), read(file.newBlob)]);
    const [oldText, newText] = file.kind === "text" ? blobs.map((bytes) => bytes && decode(bytes)) : [];
    const skipReason = await reasonToSkip(file, oldText, newText);
    // Removed lines reach the model too, so their secrets must be known.
    if (oldText && !skipReason) await secrets.scan(oldText, file.oldPath);
    const secretHits = newText ? await secrets.scan(newText, file.path) : [];
    return { ...file, skipReason, size: blobs[1]?.length ?? 0, secretHits };
  }

  const diffs = await diffTrees(git, scope.base, scope.head, scope.paths, signal);
  const files = await pLimit(FILES_IN_FLIGHT).map(diffs, inspect);
  return { scope, files, sources: new Sources(scope, secrets, files), secrets };
}
