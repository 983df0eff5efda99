import { globMatcher } from "../support/globs.ts";
import { cleanPath } from "../support/paths.ts";
import { best, closenessTo, weightOf } from "./closeness.ts";
import type { Codebase } from "./codebase.ts";
import { Listing } from "./listing.ts";
import { printable } from "./numbering.ts";
import { around, type Span, unitAt } from "./outline.ts";
import { filesMatching, linesMatching, MAX_SEARCH_MS, type Pattern, TOO_SLOW } from "./pattern.ts";

/** The characters of code that an answer aims at. */
export const ROOM = 8000;

const MAX_FILES = 35;
const FILES_PER_READ = 12;
const MAX_FILES_SHOWN = 12;
const MAX_FILES_NAMED = 20;
const MAX_HITS_SHOWN = 30;
const MAX_LINE_LENGTH = 400;

export interface Hits {
  path: string;
  lines: number[];
}

interface Found {
  files: Hits[];
  /** Whether more files matched than were read. */
  isPartial: boolean;
}

export function within(place: string): (path: string) => boolean {
  const prefix = cleanPath(place);
  if (!prefix) return () => true;
  const matches = globMatcher([prefix]);
  return (path) => path === prefix || path.startsWith(`${prefix}/`) || (prefix !== "!" && matches(path));
}

/** Only hits in the masked text count, even toward the limit, so that no search can spell out a secret. */
async function confirm(codebase: Codebase, paths: string[], pattern: Pattern): Promise<Found> {
  const deadline = performance.now() + MAX_SEARCH_MS;
  const files: Hits[] = [];
  for (let start = 0; start < paths.length && files.length <= MAX_FILES; start += FILES_PER_READ) {
    if (performance.now() > deadline) throw new Error(TOO_SLOW);
    const batch = paths.slice(start, start + FILES_PER_READ);
    const texts = await Promise.all(batch.map((path) => codebase.lines(path)));
    const matches = linesMatching(texts, pattern);
    files.push(...batch.map((path, i) => ({ path, lines: matches[i] ?? [] })).filter(({ lines }) => lines.length > 0));
  }
  return { files: files.slice(0, MAX_FILES), isPartial: files.length > MAX_FILES };
}

/** Source near the change comes first. Generated and vendored files answer only if nothing else does. */
export async function find(codebase: Codebase, pattern: Pattern, place = ""): Promise<Found> {
  const { scope, files } = codebase.change;
  const changed = new Set(files.map(({ path }) => path));
  const closeness = closenessTo(best(changed, weightOf, 1)[0] ?? "", []);
  const score = (path: string): number => weightOf(path) * (changed.has(path) ? 1 : closeness(path));
  const ranked = best((await filesMatching(scope, pattern)).filter(within(place)), score);
  const isSource = await Promise.all(ranked.map((path) => codebase.tree.isSource(path)));
  const { source = [], other = [] } = Object.groupBy(ranked, (_, index) => (isSource[index] ? "source" : "other"));
  const found = await confirm(codebase, source, pattern);
  return found.files.length > 0 ? found : confirm(codebase, other, pattern);
}

export async function section(codebase: Codebase, path: string, spans: Span[]): Promise<string> {
  const { lines, outline } = await codebase.file(path);
  const listing = new Listing(lines);
  listing.show(spans);
  return [printable(`### ${path}`), ...listing.render(outline, MAX_LINE_LENGTH)].join("\n");
}

/** Few hits come with their whole function, many with a line or two. */
export async function showHits(codebase: Codebase, { files, isPartial }: Found, room: number): Promise<string[]> {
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
