import { best } from "./closeness.ts";
import type { Codebase, SourceFile } from "./codebase.ts";
import { type Focus, followLeads, type Snippet } from "./focus.ts";
import { mentionsIn } from "./names.ts";
import { type Definition, opening, sizeOf, withPreamble } from "./outline.ts";
import { type UsedName, usedNames } from "./used-names.ts";

const MAX_NAMES = 150;
const MAX_RIVALS = 3;
const MAX_WHOLE_LINES = { function: 200, type: 60, value: 60 };
const OPENING_LINES = 20;
const WRAPPER_LINES = 12;
const KIND_WORTH = { function: 1, type: 0.5, value: 0.7 };

/** A file that may hold what a name means. */
interface Lead {
  used: UsedName;
  path: string;
  worth: number;
}

async function leadsFor(codebase: Codebase, focus: Focus, used: UsedName): Promise<Lead[]> {
  const worth = used.interest * focus.weight;
  if (focus.outline.some(({ name }) => name === used.name)) return [{ used, path: focus.path, worth }];
  // One plain word is nearly always a local variable, or else a method that anything could have.
  const isPlain = /^[A-Z]?[a-z]+$/.test(used.name);
  if (!used.isCall && /^[a-z]+$/.test(used.name)) return [];
  const { definers } = await codebase.names.find(used.name, focus.path);
  const others = definers.filter((path) => path !== focus.path);
  const nearest = Math.max(...others.map(focus.closeness));
  const rivals = others.filter((path) => focus.closeness(path) > nearest - 0.1);
  if (rivals.length > MAX_RIVALS) return [];
  const trust = nearest ** (isPlain && (used.isMember || !used.isCall) ? 2 : used.isCall ? 0.4 : 1);
  return rivals.map((path) => ({ used, path, worth: (worth * trust) / (rivals.length * others.length ** 0.25) }));
}

function offers(path: string, { lines }: SourceFile, definition: Definition, worth: number): Snippet[] {
  const whole = { path, spans: [withPreamble(definition, lines)], worth };
  if (sizeOf(definition) <= 2 * OPENING_LINES) return [whole];
  const start = { path, spans: [withPreamble(opening(definition, OPENING_LINES), lines)], worth: worth / 3 };
  return sizeOf(definition) <= MAX_WHOLE_LINES[definition.kind] ? [whole, start] : [start];
}

/** A short function often just hands on to another in its file, which then has the answer. */
function delegatesOf(definition: Definition, { lines, outline }: SourceFile): Definition[] {
  if (definition.kind !== "function" || sizeOf(definition) > WRAPPER_LINES) return [];
  const body = lines.slice(definition.start, definition.end).flatMap(mentionsIn);
  const called = new Set(body.flatMap(({ name, isCall }) => (isCall && name !== definition.name ? name : [])));
  return outline.filter(({ name, kind }) => kind === "function" && called.has(name)).slice(0, MAX_RIVALS);
}

function definitionsAt({ path, worth, used }: Lead, file: SourceFile): Snippet[] {
  const named = file.outline.filter(({ name }) => name === used.name);
  // In `Errors.wrap()` the class matters, not its constructor.
  const isType = !used.isCall && named.some(({ kind }) => kind === "type");
  const found = isType ? named.filter(({ kind }) => kind === "type") : named;
  return found.slice(0, MAX_RIVALS + 1).flatMap((definition) => {
    const share = (worth * KIND_WORTH[definition.kind]) / Math.sqrt(found.length);
    const delegates = delegatesOf(definition, file).flatMap((next) => offers(path, file, next, share * 0.4));
    return [...offers(path, file, definition, share), ...delegates];
  });
}

/** The functions, types, constants and macros that the edits use. */
export async function definitions(codebase: Codebase, foci: Focus[]): Promise<Snippet[]> {
  const names = foci.flatMap((focus) => usedNames(focus).map((used) => ({ focus, used })));
  const wanted = best(names, ({ focus, used }) => focus.weight * used.interest * (used.isCall ? 1 : 0.6), MAX_NAMES);
  const leads = await Promise.all(wanted.map(({ focus, used }) => leadsFor(codebase, focus, used)));
  return followLeads(codebase, foci, leads.flat(), definitionsAt);
}
