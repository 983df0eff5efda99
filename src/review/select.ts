import { CATEGORIES, type Candidate, type Finding, type Report, severityRank } from "../report/report.ts";
import { collapseSpace, digest } from "../support/text.ts";
import type { Remembered } from "./memory.ts";

const wordsOf = ({ title, message }: Candidate): Set<string> =>
  new Set(`${title} ${message}`.toLowerCase().match(/[\p{L}\p{N}_]{3,}/gu));

function likeness(a: Candidate, b: Candidate): number {
  const [ours, theirs] = [wordsOf(a), wordsOf(b)];
  return ours.intersection(theirs).size / (ours.union(theirs).size || 1);
}

export function overlaps(a: Candidate, b: Candidate): boolean {
  return a.path === b.path && a.side === b.side && a.line <= (b.endLine ?? b.line) && b.line <= (a.endLine ?? a.line);
}

function cites(a: Candidate, b: Candidate): boolean {
  return (
    a.evidence?.some(({ path, startLine, endLine }) => path === b.path && startLine <= b.line && b.line <= endLine) ??
    false
  );
}

/** The plain cases of one root cause told twice. The judge finds the rest. */
export function isDuplicate(a: Candidate, b: Candidate): boolean {
  if (overlaps(a, b)) return a.title === b.title || likeness(a, b) >= 0.5;
  return a.path !== b.path && cites(a, b) && cites(b, a) && likeness(a, b) >= 0.3;
}

/** Keeps the most severe of each set of duplicates. */
export function withoutDuplicates<T extends Candidate>(candidates: T[]): T[] {
  const kept: T[] = [];
  for (const candidate of candidates.toSorted((a, b) => severityRank(a.severity) - severityRank(b.severity))) {
    if (!kept.some((other) => isDuplicate(candidate, other))) kept.push(candidate);
  }
  return kept;
}

/** Whether an earlier run raised it, in any wording. On the very same code, only a worse kind of fault is news. */
export function wasRaised(candidate: Candidate, known: Remembered[]): boolean {
  return known.some((earlier) => {
    if (earlier.check || earlier.status === "fixed") return false;
    if (isDuplicate(candidate, earlier)) return true;
    const [ours, theirs] = [collapseSpace(candidate.quote), collapseSpace(earlier.quote).replace(/…$/, "")];
    const isSameCode = overlaps(candidate, earlier) && (ours.includes(theirs) || theirs.includes(ours));
    const isWorse =
      earlier.status === "open" &&
      candidate.category !== earlier.category &&
      severityRank(candidate.severity) < severityRank(earlier.severity);
    return isSameCode && !isWorse;
  });
}

/** Names findings by their code. `taken` holds the ids in use, and gains the new ones. */
export function identify(candidates: Candidate[], taken: Set<string>): Finding[] {
  return candidates.toSorted(byPlace).map((candidate) => {
    const code = [candidate.path, candidate.side, candidate.check, collapseSpace(candidate.quote)].join("\0");
    let id = digest(code, 8);
    for (let occurrence = 2; taken.has(id); occurrence++) id = digest(`${code}\0${occurrence}`, 8);
    taken.add(id);
    return { id, ...candidate };
  });
}

export function byPlace(a: Candidate, b: Candidate): number {
  return a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1;
}

function byImportance(a: Finding, b: Finding): number {
  const kind = ({ category }: Finding): number => (category === "security" ? -1 : CATEGORIES.indexOf(category));
  return (
    severityRank(a.severity) - severityRank(b.severity) ||
    Number(a.unverified ?? false) - Number(b.unverified ?? false) ||
    Number(a.repeated ?? false) - Number(b.repeated ?? false) ||
    (a.rank ?? 0) - (b.rank ?? 0) ||
    kind(a) - kind(b) ||
    byPlace(a, b)
  );
}

/** Blockers count toward the cap but are never cut by it. */
export function cap(open: Finding[], maxComments: number): Pick<Report, "findings" | "overflow"> {
  const ranked = open.toSorted(byImportance);
  const count = Math.max(maxComments, ranked.filter(({ severity }) => severity === "blocker").length);
  return { findings: ranked.slice(0, count), overflow: ranked.slice(count) };
}
