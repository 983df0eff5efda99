import type { Change, ChangedFile } from "../change/change.ts";
import { fingerprintOf, folderHash, sameFile } from "./fingerprint.ts";
import type { Memory } from "./memory.ts";

/** What the memory says about the files of this change. */
export interface Recall {
  key: string;
  /** The model or the rules differ, or a full review was asked for: nothing counts as reviewed. */
  isAfresh: boolean;
  fingerprints: Map<string, string>;
  /** The fingerprints that still count, also of files that have changed since. */
  before: Map<string, string>;
  /** Files that need a model. */
  due: ChangedFile[];
  finishedParts: Set<string>;
}

export function foldersOf(path: string): string[] {
  return ["/", ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1))];
}

/** Replaces each folded folder whose hash still holds by the files in it. */
function unfold(stored: Map<string, string>, current: Map<string, string>): Map<string, string> {
  const files = new Map([...stored].filter(([path]) => !path.endsWith("/")));
  const rest = [...current].filter(([path]) => !files.has(path));
  for (const [folder, members] of Map.groupBy(rest, ([path]) => foldersOf(path).findLast((name) => stored.has(name)))) {
    if (folder && stored.get(folder) === folderHash(members))
      for (const [path, fingerprint] of members) files.set(path, fingerprint);
  }
  return files;
}

export function recall({ files, scope }: Change, memory: Memory, key: string, fullReview: boolean): Recall {
  const reviewable = files.filter(({ skipReason }) => !skipReason);
  const fingerprints = new Map(reviewable.map((file) => [file.path, fingerprintOf(file, scope.kind === "change")]));
  const isAfresh = fullReview || key !== memory.key;
  const before = isAfresh ? new Map<string, string>() : unfold(new Map(memory.files), fingerprints);
  const due = reviewable.filter(({ path }) => !sameFile(before.get(path) ?? "", fingerprints.get(path) ?? ""));
  return { key, isAfresh, fingerprints, before, due, finishedParts: new Set(isAfresh ? [] : memory.parts) };
}
