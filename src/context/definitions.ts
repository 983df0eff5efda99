import { best } from "./closeness.ts";
import type { Codebase } from "./codebase.ts";
import type { Focus, Snippet } from "./focus.ts";
import { type Definition, opening, sizeOf, withPreamble } from "./outline.ts";
import { type UsedName, usedNames } from "./used-names.ts";

const MAX_NAMES = 150;
const MAX_OTHER_FILES = 10;
const MAX_RIVALS = 3;
const MAX_WHOLE_LINES = { function: 150, type: 60, value: 60 };
const OPENING_LINES = 20;
const KIND_WORTH = { function: 1, type: 0.5, value: 0.6 };

/** A file that may hold what a name means. */
interface Lead {
  used: UsedName;
  path: string;
  worth: number;
}

async function leadsFor(codebase: Codebase, focus: Focus, used: UsedName): Promise<Lead[]> {
  const worth = used.interest * focus.weight;
  if (focus.outline.some(({ name }) => name === used.name)) return [{ used, path: focus.path, worth }];
  // A plain lower-case word that is not called is nearly always a local variable.
  if (!used.isCall && /^[a-z]+$/.test(used.name)) return [];
  const { definers } = await codebase.names.find(used.name, focus.path);
  const others = definers.filter((path) => path !== focus.path);
  const nearest = Math.max(...others.map(focus.closeness));
  const rivals = others.filter((path) => focus.closeness(path) > nearest - 0.1);
  if (rivals.length > MAX_RIVALS) return [];
  // With no type to go by, `x.get()` could be anyone's.
  const doubt = (used.isMember && /^[a-z]+$/.test(used.name) ? 2 : 1) * rivals.length * others.length ** 0.25;
  return rivals.map((path) => ({ used, path, worth: (worth * Math.sqrt(focus.closeness(path))) / doubt }));
}

function offers({ path, worth, used }: Lead, found: Definition[], lines: string[]): Snippet[] {
  return found.slice(0, MAX_RIVALS + 1).flatMap((definition) => {
    const share = (worth * (used.isCall ? 1 : KIND_WORTH[definition.kind])) / Math.sqrt(found.length);
    const whole = { path, spans: [withPreamble(definition, lines)], worth: share };
    if (sizeOf(definition) <= 2 * OPENING_LINES) return whole;
    const start = { path, spans: [withPreamble(opening(definition, OPENING_LINES), lines)], worth: share / 3 };
    return sizeOf(definition) <= MAX_WHOLE_LINES[definition.kind] ? [whole, start] : start;
  });
}

/** The functions, types, constants and macros that the edits use. */
export async function definitions(codebase: Codebase, foci: Focus[]): Promise<Snippet[]> {
  const names = foci.flatMap((focus) => usedNames(focus).map((used) => ({ focus, used })));
  const wanted = best(names, ({ focus, used }) => focus.weight * used.interest * (used.isCall ? 1 : 0.6), MAX_NAMES);
  const leads = (await Promise.all(wanted.map(({ focus, used }) => leadsFor(codebase, focus, used)))).flat();
  const opened = new Set(foci.map(({ path }) => path));
  const limit = opened.size + MAX_OTHER_FILES;
  const snippets: Snippet[] = [];
  for (const lead of best(leads, ({ worth }) => worth)) {
    if (lead.worth < 0.15 || (!opened.has(lead.path) && opened.size >= limit)) continue;
    opened.add(lead.path);
    const { lines, outline } = await codebase.file(lead.path);
    const found = outline.filter(({ name }) => name === lead.used.name);
    snippets.push(...offers(lead, found, lines));
  }
  return snippets;
}
