import { type DiffLine, diffLines, type Hunk } from "../change/hunks.ts";
import { best, closenessTo, weightOf } from "./closeness.ts";
import type { Codebase, SourceFile } from "./codebase.ts";
import { isImport } from "./names.ts";
import { around, enclosing, isComment, opening, type Span, unitAt } from "./outline.ts";

const MIN_LEAD_WORTH = 0.2;
const MAX_OTHER_FILES = 8;
const SMALL_FUNCTION_LINES = 30;
const REACH = 8;

/** Lines that could be shown, and how much a reviewer would miss them: 1 for a function that an added line calls. */
export interface Snippet {
  path: string;
  spans: Span[];
  worth: number;
}

/** A changed file, as the start of look-ups. */
export interface Focus extends SourceFile {
  path: string;
  /** The added and removed lines, but for comments and imports. */
  edits: DiffLine[];
  weight: number;
  closeness(path: string): number;
}

export async function focusOn(codebase: Codebase, path: string, hunks: Hunk[]): Promise<Focus> {
  const { lines, outline } = await codebase.file(path);
  const isCode = (text: string): boolean => /\S/.test(text) && !isComment(text) && !isImport(text);
  const edits = [...diffLines(hunks).filter(({ mark, text }) => mark !== " " && isCode(text))];
  for (const edit of edits) {
    // Where no brace closes a block, lines removed from its end belong to the line above, not the one below.
    const below = lines[edit.newLine - 1] ?? "";
    const endsBlock = edit.mark === "-" && !/^\s*[)\]}]/.test(below) && edit.text.search(/\S/) > below.search(/\S/);
    if (endsBlock && edit.newLine > 1) edit.newLine--;
  }
  return { path, lines, outline, edits, weight: weightOf(path), closeness: closenessTo(path, lines) };
}

/** Opens the most promising files, and only a few beyond the changed ones, since each must be scanned and parsed. */
export async function followLeads<Lead extends { path: string; worth: number }>(
  codebase: Codebase,
  foci: Focus[],
  leads: Lead[],
  snippetsAt: (lead: Lead, file: SourceFile) => Snippet[],
): Promise<Snippet[]> {
  const opened = new Set(foci.map(({ path }) => path));
  const limit = opened.size + MAX_OTHER_FILES;
  const snippets: Snippet[] = [];
  for (const lead of best(leads, ({ worth }) => worth)) {
    if (lead.worth < MIN_LEAD_WORTH || (!opened.has(lead.path) && opened.size >= limit)) continue;
    opened.add(lead.path);
    snippets.push(...snippetsAt(lead, await codebase.file(lead.path)));
  }
  return snippets;
}

/** Enough to understand one line: its function if that is small, or else a window and the function's first line. */
export function surroundings({ lines, outline }: SourceFile, line: number): Span[] {
  const small = unitAt(outline, line, SMALL_FUNCTION_LINES);
  if (small?.kind === "function") return [small];
  const holder = enclosing(outline, line).findLast(({ kind, name }) => name && kind === "function");
  return holder
    ? [opening(holder, 1), around(line, REACH, holder)]
    : [around(line, 2, { start: 1, end: lines.length })];
}
