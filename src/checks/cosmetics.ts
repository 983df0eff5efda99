import type { Change, ChangedFile } from "../change/change.ts";
import { addedLines } from "../change/hunks.ts";
import { plural } from "../support/text.ts";
import { isProsePath, isTestPath } from "./paths.ts";
import { CONSOLE_LOG, linesWith } from "./statements.ts";

const TODO = /\b(TODO|FIXME|HACK|XXX)\b/;
const [LEAST_TODOS, LINES_PER_TODO] = [3, 50];
// In these, a space at the end of a line can be meant.
const KEEPS_SPACE = /\.(mdx?|markdown|patch|diff|[ct]sv)$|(^|\/)(testdata|(__)?(fixtures|snapshots)(__)?)\//i;

/** Everything that is not worth a comment, as one line at most. */
export async function cosmeticNotes(change: Change, files: ChangedFile[]): Promise<string[]> {
  const places = { spaces: [] as string[], logs: [] as string[], todos: [] as string[] };
  for (const file of files) {
    const { path } = file;
    const added = addedLines(file.hunks);
    const spaces = KEEPS_SPACE.test(path) ? [] : added.filter(({ text }) => text.endsWith(" ") || text.endsWith("\t"));
    const todos = isProsePath(path) ? [] : added.filter(({ text }) => TODO.test(text));
    const isDense = todos.length >= Math.max(LEAST_TODOS, added.length / LINES_PER_TODO);
    const logs = isTestPath(path) ? [] : await linesWith(change, file, CONSOLE_LOG);
    for (const { newLine } of spaces) places.spaces.push(`${path}:${newLine}`);
    for (const { newLine } of isDense ? todos : []) places.todos.push(`${path}:${newLine}`);
    for (const line of logs) places.logs.push(`${path}:${line}`);
  }
  const describe = (found: string[], noun: string, rest = ""): string[] =>
    found.length > 0
      ? [`${plural(found.length, noun)}${rest} (${found.length > 1 ? "first " : ""}at ${found[0]})`]
      : [];
  const parts = [
    ...describe(places.logs, "console.log call"),
    ...describe(places.todos, "TODO"),
    ...describe(places.spaces, "line", " with trailing whitespace"),
  ];
  return parts.length > 0 ? [`Cosmetic: ${parts.join("; ")}.`] : [];
}
