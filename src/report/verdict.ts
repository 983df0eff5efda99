import { openFindings, type Report, severityRank } from "./report.ts";

export function verdictOf(
  report: Pick<Report, "findings" | "overflow" | "files" | "problems" | "shard">,
): Report["verdict"] {
  const { problems, files } = report;
  if (problems.length > 0 && problems.every(({ kind }) => kind === "withheld-key")) return "skipped";
  if (problems.length > 0 || files.some(({ status }) => status === "unreviewed")) return "incomplete";
  const open = openFindings(report);
  if (open.some(({ severity }) => severity === "blocker")) return "has_blockers";
  return open.length > 0 ? "needs_attention" : "clean";
}

export function exitCodeOf(report: Report): 0 | 1 | 2 {
  const { failOn, problems } = report;
  if (problems.some(({ kind }) => kind === "fault")) return 2;
  if (failOn === "never") return 0;
  if (problems.length > 0 || report.verdict === "incomplete") return 2;
  return openFindings(report).some(({ severity }) => severityRank(severity) <= severityRank(failOn)) ? 1 : 0;
}

/** The report of a run that has nothing to review, such as a draft's. */
export function skippedReport(summary: string): Report {
  return {
    version: 1,
    verdict: "skipped",
    summary,
    findings: [],
    overflow: [],
    fixed: [],
    dismissed: [],
    files: [],
    usage: { calls: 0, inputTokens: 0, cachedTokens: 0, outputTokens: 0, cost: 0 },
    problems: [],
    notes: [],
    kind: "change",
    failOn: "never",
  };
}

/** Marks a report incomplete and keeps all that it found. Without one, the run failed before it had a report. */
export function withFault(message: string, report = skippedReport("The review did not run.")): Report {
  return { ...report, verdict: "incomplete", problems: [...report.problems, { kind: "fault", message }] };
}
