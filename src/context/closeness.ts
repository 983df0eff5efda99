import { posix } from "node:path";
import { isTestPath } from "../checks/paths.ts";
import { familyOf } from "./languages.ts";
import { isImport } from "./names.ts";

/** "a/b/c.ts" lies in "a" and "a/b". */
export function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** What a file is called in an import: its name, or its folder's where that is the module. */
function moduleName(path: string): string {
  const stem = posix.basename(path).replace(/\..*/, "");
  return /^(index|__init__|mod)$/.test(stem) || path.endsWith(".go") ? posix.basename(posix.dirname(path)) : stem;
}

/** How likely a name in the given file means something in another one, from 0 to 1. */
export function closenessTo(from: string, lines: string[]): (path: string) => number {
  const imported = new Set(lines.filter(isImport).flatMap((line) => line.match(/[\w-]+/g) ?? []));
  const folders = foldersOf(from);
  return (path) => {
    if (path === from) return 1;
    const shared = folders.filter((folder) => path.startsWith(`${folder}/`)).length;
    const nearby = posix.dirname(path) === posix.dirname(from) ? 0.7 : 0.35 + (0.3 * shared) / (folders.length + 1);
    const closeness = imported.has(moduleName(path)) ? 0.7 + 0.3 * nearby : nearby;
    return isTestPath(path) && !isTestPath(from) ? closeness / 4 : closeness;
  };
}

/** How much a file's lines matter to a review: source over tests, and both over prose and data. */
export function weightOf(path: string): number {
  if (isTestPath(path)) return familyOf(path) ? 0.25 : 0.1;
  return familyOf(path) ? 1 : 0.2;
}

/** The highest scores first. Equals keep their order. */
export function best<T>(items: Iterable<T>, score: (item: T) => number, count = Infinity): T[] {
  return Array.from(items, (item) => ({ item, score: score(item) }))
    .sort((a, b) => b.score - a.score)
    .slice(0, count)
    .map(({ item }) => item);
}
