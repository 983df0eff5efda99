import type { Settings } from "../config/settings.ts";
import { openFindings } from "../report/report.ts";
import { verdictOf } from "../report/verdict.ts";
import { dismiss, type Memory } from "../review/memory.ts";
import type { ReviewResult } from "../review/request.ts";
import { restate } from "../review/restate.ts";
import { overlaps } from "../review/select.ts";

/**
 * A run's memory, with what must not be lost when it replaces the stored one: what another run stored since this one
 * started from `known`, and, if this run was incomplete, every finding that it does not account for.
 */
export function mergeStored({ report, memory }: ReviewResult, known?: Memory, stored?: Memory): Memory {
  const ids = (source?: Memory): Set<string> => new Set(source?.findings.map(({ id }) => id));
  const [own, seen] = [ids(memory), ids(known)];
  const open = memory.findings.filter(({ status }) => status === "open");
  const kept = (stored?.findings ?? []).filter((finding) => {
    if (own.has(finding.id)) return false;
    if (seen.has(finding.id)) return report.problems.length > 0;
    return finding.status === "dismissed" || !open.some((other) => overlaps(finding, other));
  });
  const dismissed = stored?.findings.filter(({ status }) => status === "dismissed").map(({ id }) => id);
  return dismiss(
    { ...memory, findings: [...memory.findings, ...kept.map((finding) => ({ ...finding, repeated: true }))] },
    dismissed ?? [],
  );
}

/** The result under a memory whose findings, or their states, have changed since the report was made. */
export function withMemory<T extends ReviewResult>(result: T, memory: Memory, settings: Settings): T {
  const states = ({ findings }: Memory): string => findings.map(({ id, status }) => id + status).join();
  if (states(memory) === states(result.memory)) return result;

  const unverified = openFindings(result.report).filter(
    ({ id, unverified }) => unverified && !memory.findings.some((other) => other.id === id),
  );
  const report = { ...result.report, ...restate(memory, settings, unverified) };
  return { ...result, memory, report: { ...report, verdict: verdictOf(report) } };
}
