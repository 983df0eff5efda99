import type { Change } from "../change/change.ts";
import type { Settings } from "../config/settings.ts";
import { openFindings } from "../report/report.ts";
import { verdictOf } from "../report/verdict.ts";
import type { Memory, Remembered } from "../review/memory.ts";
import type { ReviewResult } from "../review/request.ts";
import { restate } from "../review/restate.ts";
import { splitLines } from "../support/text.ts";

// What --since-last-review does about the findings that the last review left open: they count until they are fixed.

const RECOMPUTED = ["test-failure", "linter"];

/** Only the earlier diff shows these, so the engine would take them for fixed. */
const needsEarlierDiff = ({ check, side }: Remembered): boolean => Boolean(check) || side === "LEFT";

/** The findings for the engine to follow. The files were reviewed against another base, and say nothing here. */
export function memoryAfter(earlier: Memory): Memory {
  const findings = earlier.findings.filter((finding) => !needsEarlierDiff(finding));
  return { ...earlier, summary: "", files: [], pending: [], parts: [], findings };
}

/** Added code stands while it is there, and a removal while it is not back. */
async function ifStanding({ files, sources }: Change, finding: Remembered): Promise<Remembered[]> {
  if (!files.some(({ oldPath }) => oldPath === finding.path)) return [finding];
  const [quoted] = splitLines(finding.quote);
  const line = ((await sources.lines(finding.path)) ?? []).findIndex((text) => text.trim() === quoted?.trim()) + 1;
  if (finding.side === "LEFT") return line ? [] : [finding];
  return line ? [{ ...finding, line, endLine: undefined, suggestion: undefined }] : [];
}

/** Adds the earlier findings that the engine was not given. */
export async function withEarlierFindings(
  result: ReviewResult,
  earlier: Memory,
  settings: Settings,
): Promise<ReviewResult> {
  const { change, memory, report } = result;
  const candidates = earlier.findings.filter(
    (finding) =>
      needsEarlierDiff(finding) &&
      !RECOMPUTED.includes(finding.check ?? "") &&
      !memory.findings.some(({ id }) => id === finding.id),
  );
  const standing = change ? (await Promise.all(candidates.map((one) => ifStanding(change, one)))).flat() : [];
  if (standing.length === 0) return result;
  const findings = [...memory.findings, ...standing.map((finding) => ({ ...finding, repeated: true }))];
  const restated = {
    ...report,
    ...restate(
      { findings },
      settings,
      openFindings(report).filter(({ unverified }) => unverified),
    ),
  };
  return { ...result, memory: { ...memory, findings }, report: { ...restated, verdict: verdictOf(restated) } };
}
