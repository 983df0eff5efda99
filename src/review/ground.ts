import type { Change } from "../change/change.ts";
import { withinOneHunk } from "../change/hunks.ts";
import type { Candidate, Side } from "../report/report.ts";
import { cleanPath } from "../support/paths.ts";
import { truncate } from "../support/text.ts";
import { distance, findQuote, type QuoteMatch, type Span } from "./quote.ts";
import { exactSuggestion } from "./suggestion.ts";

/** A finding as the model gave it. */
export interface Claim
  extends Pick<
    Candidate,
    "path" | "line" | "quote" | "severity" | "category" | "title" | "message" | "fix" | "suggestion"
  > {
  end_line?: number;
  side?: Side;
  evidence?: { path: string; start_line: number; end_line: number }[];
}

const NEAR_LINES = 20;
const MOST_EVIDENCE = 6;
const MOST_EVIDENCE_LINES = 100;

async function resolvePath({ files, sources }: Change, given: string): Promise<string> {
  const path = cleanPath(given);
  for (const name of new Set([path, path.trim().replaceAll("\\", "/"), path.replace(/^[ab]\//, "")])) {
    if (await sources.lines(name)) return name;
    const changed = files.find((file) => file.oldPath === name);
    if (changed) return changed.path;
  }
  throw new Error(`There is no file ${given}. Give the path as the change shows it.`);
}

async function locate(
  change: Change,
  path: string,
  claim: Claim,
  stated: Span,
): Promise<{ side: Side; lines: string[]; match: QuoteMatch }> {
  const hunks = change.files.find((file) => file.path === path)?.hunks ?? [];
  const sides: Side[] = claim.side === "LEFT" && hunks.length > 0 ? ["LEFT", "RIGHT"] : ["RIGHT", "LEFT"];
  let hint = "";
  for (const side of sides) {
    const lines = await change.sources.lines(path, side);
    if (!lines) continue;
    const [match, another] = findQuote(lines, claim.quote, stated);
    const inDiff = match && withinOneHunk(hunks, side, match.line);
    const isNear = match && (distance(match, stated) <= NEAR_LINES || (!another && inDiff));
    if (isNear && (side === "RIGHT" || inDiff)) return { side, lines, match };
    hint ||= match
      ? `It stands at line ${match.line}.`
      : `That line reads: ${truncate(lines[stated.line - 1] ?? "(past the end)", 200)}`;
  }
  throw new Error(
    `Not recorded: the quote is not at or near ${path}:${stated.line}. ${hint}\nSend it again with the exact code and line.`,
  );
}

async function groundEvidence(change: Change, claim: Claim): Promise<Candidate["evidence"]> {
  const ranges: NonNullable<Candidate["evidence"]> = [];
  for (const { path: given, start_line: startLine, end_line: end } of claim.evidence?.slice(0, MOST_EVIDENCE) ?? []) {
    const path = await resolvePath(change, given);
    const length = (await change.sources.lines(path))?.length ?? 0;
    if (startLine <= length) {
      ranges.push({
        path,
        startLine,
        endLine: Math.min(Math.max(startLine, end), startLine + MOST_EVIDENCE_LINES, length),
      });
    } else if (startLine > ((await change.sources.lines(path, "LEFT"))?.length ?? 0)) {
      throw new Error(`Not recorded: the evidence starts at line ${startLine}, but ${path} has ${length} lines.`);
    }
  }
  return ranges.length > 0 ? ranges : undefined;
}

/** Checks a claim against the code and corrects its lines. Throws what the model must mend. */
export async function ground(change: Change, claim: Claim): Promise<Candidate> {
  const path = await resolvePath(change, claim.path);
  const stated = { line: claim.line, endLine: Math.max(claim.line, claim.end_line ?? 0) };
  const { side, lines, match } = await locate(change, path, claim, stated);
  const holds = match.line >= stated.line && match.endLine <= stated.endLine && stated.endLine <= lines.length;
  const { line, endLine } = holds ? stated : match;

  // A suggestion was written for certain lines. If it is unclear which, it is not offered.
  const sameLength = stated.endLine - stated.line === endLine - line;
  const fits =
    side === "RIGHT" &&
    match.isWhole &&
    (sameLength || (!claim.end_line && claim.line === line && claim.suggestion?.trim().includes("\n")));
  return {
    path,
    line,
    endLine: endLine > line ? endLine : undefined,
    side,
    severity: claim.severity,
    category: claim.category,
    title: truncate(claim.title, 200),
    message: claim.message,
    fix: claim.fix,
    suggestion: fits && claim.suggestion ? exactSuggestion(claim.suggestion, lines, line, endLine) : undefined,
    quote: quoteOf(lines, line, endLine),
    evidence: await groundEvidence(change, claim),
  };
}

export function quoteOf(lines: string[], line: number, endLine = line): string {
  return truncate(lines.slice(line - 1, endLine).join("\n"), 1000);
}
