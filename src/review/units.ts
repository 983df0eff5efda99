import type { ChangedFile } from "../change/change.ts";
import { type DiffLine, diffLines, type Hunk, hunksOf } from "../change/hunks.ts";
import { digest } from "../support/text.ts";
import { type Risk, riskOf } from "./risk.ts";

/** A file, or a part of one, as it is handed to a finder. */
export interface Unit {
  file: ChangedFile;
  hunks: Hunk[];
  tokens: number;
  risk: Risk;
  /** Set for a part of a file. */
  part?: string;
  /** Files with the very same edit, which are named and not shown. */
  alike: ChangedFile[];
}

const HEADING_TOKENS = 20;
const DELETED_LINES_SHOWN = 150;
const LEAST_REPEATS = 6;
const EXAMPLES = 2;
const ALIKE_PER_EXAMPLE = 200;

const tokensOfLine = (line: string): number => line.length / 4 + 1.5;

function unitOf(file: ChangedFile, hunks: Hunk[], risk: Risk, part?: string): Unit {
  const lines = hunks
    .flatMap((hunk) => hunk.lines)
    .slice(0, file.status === "deleted" ? DELETED_LINES_SHOWN : undefined);
  const tokens = Math.ceil(lines.reduce((sum, line) => sum + tokensOfLine(line), HEADING_TOKENS));
  return { file, hunks, tokens, risk, part, alike: [] };
}

/** What is left of a replaced line pair without its common start and end, in whole words. */
function substitution(before: string, after: string): string {
  const [a = [], b = []] = [before, after].map((line) => line.match(/\w+|\s+|./g) ?? []);
  let [start, end] = [0, 0];
  while (start < a.length && a[start] === b[start]) start++;
  while (end < Math.min(a.length, b.length) - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  const [from = "", to = ""] = [a, b].map((words) => words.slice(start, words.length - end).join(""));
  // A changed operator or number means something else in each place, so only one name for another is mechanical.
  return /^[a-z_]\w{2,}$/i.test(from) && /^[a-z_]\w{2,}$/i.test(to) && !/^(true|false)$/i.test(from)
    ? `${from}>${to}`
    : `${before}>${after}`;
}

function editOf({ file, tokens, risk }: Unit): string | undefined {
  if (file.status !== "modified" || risk === "high" || tokens > 2000) return undefined;
  const edits = file.hunks.flatMap(({ lines }) => {
    const [removed = [], added = []] = ["-", "+"].map((mark) =>
      lines.filter((line) => line[0] === mark).map((line) => line.slice(1)),
    );
    if (removed.length !== added.length) return [JSON.stringify([removed, added])];
    return removed.map((line, index) => substitution(line, added[index] ?? ""));
  });
  return [...new Set(edits)].sort().join("\n");
}

function foldRepeats(units: Unit[]): Unit[] {
  return [...Map.groupBy(units, (unit) => editOf(unit) ?? unit).values()].flatMap((group) => {
    if (group.length < LEAST_REPEATS) return group;
    const shown = Math.max(EXAMPLES, Math.ceil(group.length / ALIKE_PER_EXAMPLE));
    return group.slice(0, shown).map((example, index) => {
      const alike = group
        .slice(shown)
        .filter((_, position) => position % shown === index)
        .map(({ file }) => file);
      return {
        ...example,
        alike,
        tokens: example.tokens + alike.reduce((sum, { path }) => sum + tokensOfLine(path), 0),
      };
    });
  });
}

/** Splits a unit into parts of about `limit` tokens, at a hunk's or a top-level block's start where one is near. */
export function splitUnit(unit: Unit, limit: number): Unit[] {
  if (unit.tokens <= limit || unit.file.status === "deleted" || unit.alike.length > 0) return [unit];
  const parts: DiffLine[][] = [[]];
  let tokens = HEADING_TOKENS;
  for (const hunk of unit.hunks) {
    let previous: DiffLine | undefined;
    for (const line of diffLines([hunk])) {
      const isBoundary = !previous || (previous.text === "" && /^\w/.test(line.text));
      const size = tokensOfLine(line.mark + line.text);
      if (tokens > HEADING_TOKENS && tokens + size > limit * (isBoundary ? 0.85 : 0.98)) {
        parts.push([]);
        tokens = HEADING_TOKENS;
      }
      parts.at(-1)?.push(line);
      [tokens, previous] = [tokens + size, line];
    }
  }
  if (parts.length === 1) return [unit];
  return parts
    .map(hunksOf)
    .map((hunks) => unitOf(unit.file, hunks, unit.risk, digest(JSON.stringify([unit.file.path, hunks]))));
}

export function unitsOf(files: ChangedFile[], limit: number): Unit[] {
  return foldRepeats(files.map((file) => unitOf(file, file.hunks, riskOf(file)))).flatMap((unit) =>
    splitUnit(unit, limit),
  );
}

export function tokensOf(units: Unit[]): number {
  return units.reduce((sum, { tokens }) => sum + tokens, 0);
}

export function pathsOf(units: Unit[]): string[] {
  return [...new Set(units.flatMap(({ file, alike }) => [file, ...alike].map(({ path }) => path)))];
}
