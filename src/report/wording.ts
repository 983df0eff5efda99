import { plural } from "../support/text.ts";
import { type FileOutcome, type Finding, openFindings, type Report, SEVERITIES, severityRank } from "./report.ts";

export const UNVERIFIED = "Unverified: the judge did not get to check this.";

export function filesWith(report: Report, status: FileOutcome["status"]): FileOutcome[] {
  return report.files.filter((file) => file.status === status);
}

export function worstFirst(findings: Finding[]): Finding[] {
  return findings.toSorted((a, b) => severityRank(a.severity) - severityRank(b.severity));
}

/** "1 blocker, 2 warnings", or nothing. */
function tally(findings: Finding[]): string {
  return SEVERITIES.flatMap((severity) => {
    const count = findings.filter((finding) => finding.severity === severity).length;
    return count > 0 ? plural(count, severity) : [];
  }).join(", ");
}

/** The verdict in a few words, with no full stop. */
export function headline(report: Report): string {
  const found = tally(openFindings(report));
  const noun = report.kind === "audit" ? "Audit" : "Review";
  if (report.verdict === "incomplete") {
    const left = filesWith(report, "unreviewed").length;
    const details = [left > 0 && `${plural(left, "file")} not reviewed`, found && `${found} so far`].filter(Boolean);
    return `${noun} incomplete${details.length > 0 ? `: ${details.join("; ")}` : ""}`;
  }
  if (report.verdict === "skipped") {
    return `${noun} skipped${report.problems.length > 0 ? ": no model ran" : ""}${found && `; ${found} open`}`;
  }
  if (!report.model && report.files.length > 0) {
    return found
      ? `No model ran; the model-free checks found ${found}`
      : "No model ran; the model-free checks found nothing";
  }
  if (found) return `${noun} found ${found}`;
  return report.files.every(({ status }) => status === "skipped") ? "Nothing to review" : "No issues found";
}

export function coverageLine(report: Report): string {
  const count = (status: FileOutcome["status"]): number => filesWith(report, status).length;
  const rest = [
    [count("unchanged"), "unchanged since the last review"],
    [count("skipped"), "skipped"],
    [count("unreviewed"), "not reviewed"],
  ] as const;
  const total = report.files.length;
  const share = count("reviewed") === total ? "" : `${count("reviewed").toLocaleString("en-US")} of `;
  return [
    `${share}${plural(total, "file")} ${report.model ? "reviewed" : "checked"}`,
    ...rest.filter(([files]) => files > 0).map(([files, label]) => `${files.toLocaleString("en-US")} ${label}`),
  ].join(", ");
}

function tokens(count: number): string {
  return count.toLocaleString("en-US", { notation: "compact" });
}

function dollars(cost: number | null): string {
  if (cost === null) return "cost unknown";
  return cost > 0 && cost < 0.005 ? "under $0.01" : `$${cost.toFixed(2)}`;
}

export function usageLine({ model, usage }: Pick<Report, "model" | "usage">): string {
  if (usage.calls === 0) return "no model calls";
  const cached = usage.cachedTokens > 0 ? ` (${tokens(usage.cachedTokens)} cached)` : "";
  return [
    `${plural(usage.calls, "call")}${model ? ` to ${model}` : ""}`,
    `${tokens(usage.inputTokens)} tokens in${cached}, ${tokens(usage.outputTokens)} out`,
    dollars(usage.cost),
  ].join(" · ");
}
