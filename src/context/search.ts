import { globMatcher } from "../support/globs.ts";
import { plural } from "../support/text.ts";
import { best, closenessTo, weightOf } from "./closeness.ts";
import type { Codebase } from "./codebase.ts";
import { Listing } from "./listing.ts";
import { printable } from "./numbering.ts";
import { around, type Span, unitAt, withPreamble } from "./outline.ts";
import { filesMatching, linesMatching, literalPattern, type Pattern, regexPattern } from "./pattern.ts";
import { definedOn } from "./text-outline.ts";

export const MAX_ANSWER_LENGTH = 10_000;

const MAX_FILES_READ = 60;
const MAX_FILES_SHOWN = 12;
const MAX_FILES_NAMED = 20;
const MAX_HITS_SHOWN = 30;
const MAX_LINE_LENGTH = 400;
const MAX_DEFINITIONS = 5;

interface Hits {
  path: string;
  lines: number[];
}

interface Found {
  files: Hits[];
  /** Whether more files matched than were read. */
  isPartial: boolean;
}

export const cleanPath = (path: string): string => path.trim().replace(/^(\.?\/)+|^\.$|\/+$/g, "");

function within(place: string): (path: string) => boolean {
  const prefix = cleanPath(place);
  if (!prefix) return () => true;
  const matches = globMatcher([prefix]);
  return (path) => path === prefix || path.startsWith(`${prefix}/`) || (prefix !== "!" && matches(path));
}

/** Source near the change comes first. A hit within a secret is no hit, so that no search can spell one out. */
async function find(codebase: Codebase, pattern: Pattern, place = ""): Promise<Found> {
  const { scope, files } = codebase.change;
  const changed = new Set(files.map(({ path }) => path));
  const closeness = closenessTo(best(changed, weightOf, 1)[0] ?? "", []);
  const score = (path: string): number => weightOf(path) * (changed.has(path) ? 1 : closeness(path));
  const ranked = best((await filesMatching(scope, pattern)).filter(within(place)), score);
  const isSource = await Promise.all(ranked.map((path) => codebase.tree.isSource(path)));
  const paths = best(ranked.entries(), ([index]) => Number(isSource[index]), MAX_FILES_READ).map(([, path]) => path);
  const matches = linesMatching(await Promise.all(paths.map((path) => codebase.lines(path))), pattern);
  return {
    files: paths.map((path, index) => ({ path, lines: matches[index] ?? [] })).filter(({ lines }) => lines.length > 0),
    isPartial: ranked.length > paths.length,
  };
}

async function section(codebase: Codebase, path: string, spans: Span[]): Promise<string> {
  const { lines, outline } = await codebase.file(path);
  const listing = new Listing(lines);
  listing.show(spans);
  return [printable(`### ${path}`), ...listing.render(outline, MAX_LINE_LENGTH)].join("\n");
}

/** Few hits come with their whole function, many with a line or two. */
async function showHits(codebase: Codebase, { files, isPartial }: Found, room: number): Promise<string[]> {
  const total = files.reduce((sum, { lines }) => sum + lines.length, 0);
  const [reach, wholeLines] = total <= 4 ? [8, 60] : total <= 12 ? [4, 15] : [2, 0];
  const perFile = Math.max(3, Math.floor(MAX_HITS_SHOWN / files.length));
  const sections: string[] = [];
  const unshown: string[] = [];
  let left = room;
  for (const { path, lines } of files) {
    let shown =
      sections.length < MAX_FILES_SHOWN && left > 0 ? lines.slice(0, total > MAX_HITS_SHOWN ? perFile : total) : [];
    if (shown.length > 0) {
      const { outline } = await codebase.file(path);
      const spanOf = (line: number): Span[] => [
        around(line, reach, { start: 1, end: Infinity }),
        ...[unitAt(outline, line, wholeLines) ?? []].flat(),
      ];
      const text = await section(codebase, path, shown.flatMap(spanOf));
      if (text.length <= left || sections.length === 0) sections.push(text);
      else shown = [];
      left -= text.length;
    }
    const rest = lines.slice(shown.length);
    if (rest.length > 0) unshown.push(`${printable(path)}:${rest.slice(0, 8).join(",")}${rest.length > 8 ? ",…" : ""}`);
  }
  const named = unshown.slice(0, MAX_FILES_NAMED);
  if (isPartial || unshown.length > named.length) named.push("and in more files: narrow the search");
  return named.length > 0 ? [...sections, `[Cut. More matches:]\n${named.join("\n")}`] : sections;
}

export async function searchCode(codebase: Codebase, text: string, place?: string): Promise<string> {
  if (!text.trim() || /[\n\0]/.test(text)) throw new Error("Give a pattern of one line: each line is matched alone.");
  const regex = regexPattern(text);
  let found = await find(codebase, regex ?? literalPattern(text), place);
  // Code such as `items[0]` or `close()` compiles, but is meant as it stands.
  if (regex && found.files.length === 0 && /^[^\\|]*[$([+?*]/.test(text)) {
    found = await find(codebase, literalPattern(text), place);
  }
  const sections = await showHits(codebase, found, MAX_ANSWER_LENGTH * 0.8);
  return sections.join("\n\n") || `No matches${place ? ` in ${printable(place)}` : ""}.`;
}

/** `place` says which definition is meant. Uses are sought everywhere. */
export async function showSymbol(codebase: Codebase, qualified: string, place = ""): Promise<string> {
  const [name, owner] = (qualified.replace(/[(<].*/s, "").match(/[\p{L}\p{N}_]+/gu) ?? []).reverse();
  if (!name) throw new Error("Give the name of a function, type or constant.");
  const pattern = literalPattern(name, true);
  const found = await find(codebase, pattern);
  const paths = found.files.map(({ path }) => path);
  if (found.isPartial) {
    const { definers } = await codebase.names.find(name, paths[0] ?? "");
    paths.push(...(place ? (await find(codebase, pattern, place)).files.map(({ path }) => path) : definers));
  }
  const likely = new Map<string, number>();
  for (const path of paths.filter(within(place)).slice(0, 2 * MAX_FILES_READ)) {
    const lines = await codebase.lines(path);
    const defines = lines.some((line) => line.includes(name) && definedOn(line)?.name === name);
    likely.set(path, 2 * Number(defines) + Number(owner !== undefined && lines.some((line) => line.includes(owner))));
  }
  const sections: string[] = [];
  for (const [path] of best(likely, ([, score]) => score, MAX_DEFINITIONS)) {
    const { lines, outline } = await codebase.file(path);
    const spans = outline.filter((item) => item.name === name).map((item) => withPreamble(item, lines));
    if (spans.length > 0) sections.push(await section(codebase, path, spans));
    const hits = found.files.find((file) => file.path === path);
    if (hits) hits.lines = hits.lines.filter((line) => !spans.some(({ start, end }) => start <= line && line <= end));
  }
  const defined = sections.join("\n\n") || `No definition of ${name} was found${place && ` in ${printable(place)}`}.`;
  const files = found.files.filter(({ lines }) => lines.length > 0);
  const room = Math.max(0, MAX_ANSWER_LENGTH * 0.8 - defined.length);
  const uses = await showHits(codebase, { ...found, files }, room);
  return [
    defined,
    uses.length > 0 ? `Other mentions, in ${plural(files.length, "file")}:` : "No other mentions.",
    ...uses,
  ].join("\n\n");
}
