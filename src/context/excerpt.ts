import { type DiffLine, diffLines } from "../change/hunks.ts";
import type { Side } from "../report/report.ts";
import type { Codebase } from "./codebase.ts";
import { Listing } from "./listing.ts";
import { printable } from "./numbering.ts";
import { holds, opening, type Span, unitAt, withPreamble } from "./outline.ts";

export interface CitedRange {
  path: string;
  side: Side;
  startLine: number;
  endLine: number;
}

const MAX_FUNCTION_LINES = 120;
const MAX_CITED_LINES = 300;
const MAX_REMOVED_NEARBY = 80;
const REACH = 15;
const MARGIN = 3;

/** Where a line of the base stands, or stood, in the head. */
function headLine(diff: DiffLine[], oldLine: number): number {
  const last = diff.findLast((line) => line.mark !== "+" && line.oldLine <= oldLine);
  if (!last) return oldLine;
  return last.newLine + Math.max(0, oldLine - last.oldLine - (last.mark === "-" ? 1 : 0));
}

async function excerptFile(codebase: Codebase, path: string, ranges: CitedRange[]): Promise<string> {
  const { change } = codebase;
  const { lines, outline } = await codebase.file(path);
  const hunks = change.scope.kind === "audit" ? [] : change.files.find((file) => file.path === path)?.hunks;
  const diff = [...diffLines(hunks ?? [])];
  const listing = new Listing(lines);
  const notes = new Set<string>();
  const widened = (line: number): Span => {
    const unit = unitAt(outline, line, MAX_FUNCTION_LINES);
    const reach = unit?.kind === "function" ? MARGIN : REACH;
    const { start, end } = unit ? withPreamble(unit, lines) : { start: line, end: line };
    return { start: Math.min(start, line - reach), end: Math.max(end, line + reach) };
  };
  for (const { side, startLine, endLine } of ranges) {
    const cited = opening({ start: startLine, end: Math.max(startLine, endLine) }, MAX_CITED_LINES);
    if (cited.end < endLine) notes.add(`[lines ${startLine} to ${endLine} are cut after ${cited.end}]`);
    const inHead = (line: number): number => (side === "LEFT" ? headLine(diff, line) : line);
    const span = { start: widened(inHead(cited.start)).start, end: widened(inHead(cited.end)).end };
    const inSpan = diff.filter(({ newLine }) => holds(span, newLine));
    const removed = inSpan.filter(({ mark }) => mark === "-");
    const citedBase = { start: cited.start - REACH, end: cited.end + REACH };
    const kept =
      side === "LEFT" && removed.length > MAX_REMOVED_NEARBY
        ? removed.filter(({ oldLine }) => holds(citedBase, oldLine))
        : removed.slice(0, MAX_REMOVED_NEARBY);
    if (kept.length < removed.length) notes.add("[more lines were removed here: read this file's base version]");
    listing.show([span]);
    await listing.showDiff(change, path, [...inSpan.filter(({ mark }) => mark === "+"), ...kept]);
  }
  const rows = listing.render(outline);
  return [printable(`### ${path}`), ...(rows.length > 0 ? rows : ["[no such lines]"]), ...notes].join("\n");
}

/** The cited lines within their functions, with the diff's marks, each line once. */
export async function excerpt(codebase: Codebase, ranges: CitedRange[]): Promise<string> {
  const byPath = [...Map.groupBy(ranges, ({ path }) => path)];
  const sections = await Promise.all(byPath.map(([path, cited]) => excerptFile(codebase, path, cited)));
  return codebase.change.secrets.mask(sections.join("\n\n"));
}
