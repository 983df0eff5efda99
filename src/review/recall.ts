import type { Change, ChangedFile } from "../change/change.ts";
import { diffLines, hunksOf } from "../change/hunks.ts";
import { fingerprintOf, folderHash, newSince, sameFile } from "./fingerprint.ts";
import type { Memory } from "./memory.ts";
import type { Span } from "./quote.ts";

const CONTEXT_LINES = 3;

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
  /** Of those that were reviewed before, the lines that are new, where that can be told. */
  news: Map<string, Span[] | undefined>;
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
  const news = new Map(due.map((file) => [file.path, newSince(before.get(file.path), file)]));
  return { key, isAfresh, fingerprints, before, due, news, finishedParts: new Set(isAfresh ? [] : memory.parts) };
}

/** The files that are due, each with only the part of its diff that is new. The briefing widens that again. */
export function unread({ due, news }: Recall): ChangedFile[] {
  return due.map((file) => {
    const spans = news.get(file.path);
    if (!spans) return file;
    const lines = diffLines(file.hunks).filter(({ mark, newLine }) => {
      const reach = mark === " " ? CONTEXT_LINES : 0;
      return spans.some(({ line, endLine }) => newLine >= line - reach && newLine <= endLine + reach);
    });
    return { ...file, hunks: hunksOf([...lines]) };
  });
}
