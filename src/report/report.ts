import type * as z from "zod";
import type { findingSchema, reportSchema } from "./schema.ts";

export const SEVERITIES = ["blocker", "warning", "nit"] as const;
export const CATEGORIES = ["bug", "security", "perf", "style", "convention"] as const;

export type Finding = z.infer<typeof findingSchema>;
export type Report = z.infer<typeof reportSchema>;
export type Problem = Report["problems"][number];
export type Severity = Finding["severity"];
export type Side = Finding["side"];
export type FileOutcome = Report["files"][number];
export type Usage = Report["usage"];
/** A finding before it has its id. */
export type Candidate = Omit<Finding, "id">;

/** 0 is the worst. */
export function severityRank(severity: Severity): number {
  return SEVERITIES.indexOf(severity);
}

export function openFindings(report: Pick<Report, "findings" | "overflow">): Finding[] {
  return [...report.findings, ...report.overflow];
}
