import type { Change, ChangedFile } from "../change/change.ts";
import type { CitedRange } from "../context/excerpt.ts";
import type { Candidate, Finding } from "../report/report.ts";
import { collapseSpace, digest } from "../support/text.ts";
import { quoteOf } from "./ground.ts";
import { leadsFor } from "./leads.ts";
import type { Memory, Remembered } from "./memory.ts";
import type { Recall } from "./recall.ts";

const MOST_FILES_SEARCHED = 100;
const DISTINCTIVE_LENGTH = 20;

/** The finding's own lines, then its evidence. */
export function rangesOf({ path, side, line, endLine = line, evidence = [] }: Candidate): CitedRange[] {
  return [{ path, side, startLine: line, endLine }, ...evidence.map((range) => ({ ...range, side: "RIGHT" as const }))];
}

const hashOf = (lines: string[], start: number, count: number): string =>
  digest(collapseSpace(lines.slice(start - 1, start - 1 + count).join(" ")), 8);

export async function remember({ sources }: Pick<Change, "sources">, finding: Finding): Promise<Remembered> {
  const digests = await Promise.all(
    rangesOf(finding).map(async ({ path, side, startLine, endLine }) =>
      hashOf((await sources.lines(path, side)) ?? [], startLine, endLine - startLine + 1),
    ),
  );
  return { ...finding, status: "open", digests };
}

/** Where the same code stands now, nearest to where it stood. */
async function follow({ sources }: Change, range: CitedRange, hash?: string): Promise<CitedRange | undefined> {
  const lines = (await sources.lines(range.path, range.side)) ?? [];
  const count = range.endLine - range.startLine + 1;
  for (let offset = 0; offset <= Math.max(lines.length, range.startLine); offset++) {
    const startLine = [range.startLine + offset, range.startLine - offset].find(
      (start) => start >= 1 && start + count - 1 <= lines.length && hashOf(lines, start, count) === hash,
    );
    if (startLine) return { ...range, startLine, endLine: startLine + count - 1 };
  }
  return undefined;
}

async function followAcrossFiles(
  change: Change,
  finding: Remembered,
  range: CitedRange,
  due: ChangedFile[],
): Promise<CitedRange | undefined> {
  if (finding.quote.trim().length < DISTINCTIVE_LENGTH) return undefined;
  for (const { path } of due.slice(0, MOST_FILES_SEARCHED)) {
    const moved = await follow(change, { ...range, path }, finding.digests[0]);
    if (moved) return moved;
  }
  return undefined;
}

async function trackOne(change: Change, finding: Remembered, memory: Memory, recalled: Recall): Promise<Remembered> {
  const { due, isAfresh, fingerprints } = recalled;
  const [own, ...cited] = rangesOf(finding);
  if (!own || finding.status === "fixed") return finding;
  const anchor =
    (await follow(change, own, finding.digests[0])) ?? (await followAcrossFiles(change, finding, own, due));
  const evidence = await Promise.all(cited.map((range, index) => follow(change, range, finding.digests[index + 1])));
  const moved: Remembered = {
    ...finding,
    ...(anchor
      ? { path: anchor.path, line: anchor.startLine, endLine: finding.endLine && anchor.endLine }
      : { suggestion: undefined }),
    evidence: finding.evidence?.map((range, index) => ({
      ...range,
      startLine: evidence[index]?.startLine ?? range.startLine,
      endLine: evidence[index]?.endLine ?? range.endLine,
    })),
  };
  if (finding.status === "dismissed") return { ...moved, stale: !anchor || undefined };

  const wasTakenBack = (path: string): boolean =>
    !fingerprints.has(path) && memory.files.some(([known]) => known === path);
  const isGone = !anchor && due.length === 0 && !(await change.sources.lines(own.path, own.side));
  if (isGone || (wasTakenBack(moved.path) && (anchor || due.length === 0)))
    return { ...moved, status: "fixed", stale: undefined };
  const leads = leadsFor(moved, recalled);
  const stale = isAfresh || !anchor || evidence.includes(undefined) || leads.length > 0;
  return stale ? { ...moved, stale, leads } : moved;
}

export function needsJudge({ status, stale }: Remembered): boolean {
  return status === "open" && stale === true;
}

/** Moves the model's findings to where their code stands now, and marks those that the judge must see again. */
export function track(change: Change, memory: Memory, recalled: Recall): Promise<Remembered[]> {
  return Promise.all(
    memory.findings
      .filter(({ check }) => !check)
      .map(async (finding) => ({
        ...(await trackOne(change, finding, memory, recalled)),
        repeated: true,
      })),
  );
}

/** A finding that the judge upheld, tied to the code as it is now. */
export async function renew(change: Change, finding: Remembered): Promise<Remembered> {
  const lines = (await change.sources.lines(finding.path, finding.side)) ?? [];
  const line = Math.max(1, Math.min(finding.line, lines.length));
  const endLine =
    finding.endLine && finding.endLine > line && finding.endLine <= lines.length ? finding.endLine : undefined;
  const evidence = [];
  for (const range of finding.evidence ?? [])
    if (range.endLine <= ((await change.sources.lines(range.path))?.length ?? 0)) evidence.push(range);
  const renewed = { ...finding, line, endLine, evidence, quote: quoteOf(lines, line, endLine) };
  return { ...(await remember(change, renewed)), stale: undefined, leads: undefined };
}
