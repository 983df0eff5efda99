import { best } from "./closeness.ts";
import type { Codebase, SourceFile } from "./codebase.ts";
import { type Focus, followLeads, type Snippet, surroundings } from "./focus.ts";
import { uses } from "./names.ts";
import { enclosing, unitAt } from "./outline.ts";
import { definedOn } from "./text-outline.ts";

const MAX_NAMES = 40;
const MAX_FILES_PER_NAME = 6;
const MAX_USES_PER_FILE = 4;
const MAX_RIVALS = 3;
const MAX_WHOLE_LINES = 80;
const IMPORTED = 0.8;

interface Changed {
  focus: Focus;
  name: string;
  worth: number;
}

/** The definitions that the edits change or remove. A changed first line can break every caller. */
function changedNames(focus: Focus): Changed[] {
  const names = new Map<string, number>();
  const note = (name: string, worth: number): unknown => names.set(name, Math.max(worth, names.get(name) ?? 0));
  for (const { mark, text, newLine } of focus.edits) {
    const holder = enclosing(focus.outline, newLine).findLast(({ name }) => name);
    const removed = mark === "-" ? definedOn(text) : undefined;
    if (removed) note(removed.name, removed.kind === "function" ? 1 : 0.5);
    else if (holder && holder.kind !== "type") note(holder.name, 0.8);
  }
  return [...names].map(([name, worth]) => ({ focus, name, worth: worth * focus.weight }));
}

async function leadsFor(codebase: Codebase, changed: Changed): Promise<(Changed & { path: string })[]> {
  const { focus, name, worth } = changed;
  const { holders, definers } = await codebase.names.find(name, focus.path);
  const rivals = definers.filter((path) => path !== focus.path);
  // A file with a definition of its own means that one, unless it is imported, as a base class is.
  const mayMeanOurs = (path: string): boolean =>
    focus.closeness(path) > IMPORTED
      ? rivals.includes(path) || rivals.length <= MAX_RIVALS
      : rivals.length <= MAX_RIVALS && !rivals.includes(path);
  const others = holders.filter((path) => path !== focus.path && mayMeanOurs(path));
  const doubt =
    (Math.min(rivals.length, MAX_RIVALS) + 1) ** 0.5 * Math.max(1, others.length / MAX_FILES_PER_NAME) ** 0.5;
  const nearest = best(others, focus.closeness, MAX_FILES_PER_NAME);
  return [
    { ...changed, path: focus.path },
    ...nearest.map((path) => ({ ...changed, path, worth: (worth * Math.sqrt(focus.closeness(path))) / doubt })),
  ];
}

function usesIn({ lines }: SourceFile, name: string): number[] {
  return lines.flatMap((text, index) => (uses(text, name) && definedOn(text)?.name !== name ? index + 1 : []));
}

/** The code that calls what the edits change. Each further use in a file adds less. */
export async function callers(codebase: Codebase, foci: Focus[]): Promise<Snippet[]> {
  const changed = best(foci.flatMap(changedNames), ({ worth }) => worth, MAX_NAMES);
  const leads = await Promise.all(changed.map((item) => leadsFor(codebase, item)));
  return followLeads(codebase, foci, leads.flat(), ({ path, name, worth }, file) => {
    const edited = new Set(foci.find((focus) => focus.path === path)?.edits.map(({ newLine }) => newLine));
    const lines = usesIn(file, name).filter((line) => !edited.has(line));
    return lines.slice(0, MAX_USES_PER_FILE).flatMap((line, rank) => {
      const share = worth / Math.sqrt(rank + Math.max(1, lines.length / MAX_USES_PER_FILE));
      const near = { path, spans: surroundings(file, line), worth: share };
      const caller = unitAt(file.outline, line, MAX_WHOLE_LINES);
      return caller?.kind === "function" ? [near, { path, spans: [caller], worth: share * 0.7 }] : near;
    });
  });
}
