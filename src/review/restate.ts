import type { Settings } from "../config/settings.ts";
import { type Finding, type Report, severityRank } from "../report/report.ts";
import type { Memory, Remembered } from "./memory.ts";
import { cap } from "./select.ts";

/** A report's lists of findings, from the memory alone. */
export function restate(
  memory: Pick<Memory, "findings">,
  settings: Pick<Settings, "maxComments" | "minSeverity">,
  unverified: Finding[] = [],
): Pick<Report, "findings" | "overflow" | "fixed" | "dismissed"> {
  const withStatus = (wanted: Remembered["status"]): Finding[] =>
    memory.findings.flatMap(({ status, digests: _digests, stale: _stale, leads: _leads, ...finding }) =>
      status === wanted ? finding : [],
    );
  const open = [...withStatus("open"), ...unverified].filter(
    ({ severity }) => severityRank(severity) <= severityRank(settings.minSeverity),
  );
  return { ...cap(open, settings.maxComments), fixed: withStatus("fixed"), dismissed: withStatus("dismissed") };
}
