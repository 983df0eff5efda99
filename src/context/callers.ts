import { best } from "./closeness.ts";
import type { Codebase, SourceFile } from "./codebase.ts";
import type { Focus, Snippet } from "./focus.ts";
import { uses } from "./names.ts";
import { around, enclosing, opening, type Span, unitAt } from "./outline.ts";
import { definedOn } from "./text-outline.ts";
import { usedNames } from "./used-names.ts";

const MAX_NAMES = 20;
const MAX_FILES_PER_NAME = 3;
const MAX_OTHER_FILES = 6;
const MAX_USES_PER_FILE = 4;
const MAX_STATE_USES = 8;
const MAX_WHOLE_LINES = 30;
const REACH = 6;

/** The definitions that the edits change or remove. A changed first line can break every caller. */
function changedNames({ outline, edits }: Focus): Map<string, number> {
  const names = new Map<string, number>();
  const note = (name: string, worth: number): unknown => names.set(name, Math.max(worth, names.get(name) ?? 0));
  for (const { mark, text, newLine } of edits) {
    const holder = enclosing(outline, newLine).findLast(({ name }) => name);
    const removed = mark === "-" ? definedOn(text) : undefined;
    if (removed) note(removed.name, 1);
    else if (holder) note(holder.name, holder.kind === "type" ? 0.3 : 0.7);
  }
  return names;
}

function usesIn({ lines }: SourceFile, name: string): number[] {
  const isUse = (text: string): boolean =>
    uses(text, name) && definedOn(text)?.name !== name && !/^\s*\w+,?$/.test(text);
  return lines.flatMap((text, index) => (text.includes(name) && isUse(text) ? index + 1 : []));
}

function surroundings({ lines, outline }: SourceFile, line: number): Span[] {
  const small = unitAt(outline, line, MAX_WHOLE_LINES);
  if (small?.kind === "function") return [small];
  const holder = enclosing(outline, line).findLast(({ kind, name }) => name && kind === "function");
  return holder
    ? [opening(holder, 1), around(line, REACH, holder)]
    : [around(line, 2, { start: 1, end: lines.length })];
}

/** Other places in the file that read or write the fields and variables that the edits touch. */
function sharedState(focus: Focus): Snippet[] {
  const state = usedNames(focus).filter(({ isEdited, isCall }) => isEdited && !isCall);
  const edited = new Set(focus.edits.map(({ newLine }) => newLine));
  return best(state, ({ interest }) => interest, MAX_NAMES).flatMap(({ name, interest, isMember }) => {
    if (!isMember && !focus.outline.some((known) => known.name === name && known.kind === "value")) return [];
    const lines = usesIn(focus, name).filter((line) => !edited.has(line));
    const worth = (0.5 * interest * focus.weight) / Math.sqrt(lines.length);
    if (lines.length > MAX_STATE_USES) return [];
    return lines.map((line) => ({ path: focus.path, spans: surroundings(focus, line), worth }));
  });
}

/** The code that depends on what the edits change. */
export async function callers(codebase: Codebase, foci: Focus[]): Promise<Snippet[]> {
  const changed = foci.flatMap((focus) =>
    [...changedNames(focus)].map(([name, worth]) => ({ focus, name, worth: worth * focus.weight })),
  );
  const opened = new Set(foci.map(({ path }) => path));
  const limit = opened.size + MAX_OTHER_FILES;
  const snippets = foci.flatMap(sharedState);
  for (const { focus, name, worth } of best(changed, (item) => item.worth, MAX_NAMES)) {
    const { holders, definers } = await codebase.names.find(name, focus.path);
    const rivals = definers.filter((path) => path !== focus.path);
    // A file with a definition of its own means that one, and a name with many could mean any.
    const others = rivals.length > 3 ? [] : holders.filter((path) => path !== focus.path && !rivals.includes(path));
    let rank = 0;
    for (const path of [focus.path, ...best(others, focus.closeness, MAX_FILES_PER_NAME)]) {
      const share = path === focus.path ? worth : (worth * Math.sqrt(focus.closeness(path))) / (1 + rivals.length);
      if (share < 0.15 || (!opened.has(path) && opened.size >= limit)) continue;
      opened.add(path);
      const file = await codebase.file(path);
      for (const line of usesIn(file, name).slice(0, MAX_USES_PER_FILE)) {
        snippets.push({ path, spans: surroundings(file, line), worth: share / Math.sqrt(++rank) });
      }
    }
  }
  return snippets;
}
