import { type Finding, openFindings, type Report } from "../report/report.ts";
import type { Memory } from "../review/memory.ts";
import { MASK } from "../secrets/secrets.ts";
import { plural } from "../support/text.ts";

export const WITHHELD_ID = "withheld";

/** A finding of any kind on a line with a secret would say where the secret is. */
export function isSecurity({ category, quote }: Finding): boolean {
  return category === "security" || quote.includes(MASK);
}

const isPublic = (finding: Finding): boolean => !isSecurity(finding);

/** Keeps the tallies, the verdict and `fail-on` true, and says nothing but the severity. */
function placeholder({ severity }: Finding): Finding {
  const place = { path: "code scanning", line: 0, side: "RIGHT", quote: "" } as const;
  const words = { title: "A security finding, withheld here", message: "", fix: "" };
  return { id: WITHHELD_ID, severity, category: "security", ...place, ...words };
}

/** The model's summary goes in any case: it may describe a weakness that was never recorded as a finding. */
export function withholdFromReport(report: Report): Report {
  const hidden = openFindings(report).filter(isSecurity);
  const count = `${plural(hidden.length, "security finding")} not shown, as this repository is public: see code scanning.`;
  return {
    ...report,
    summary: "",
    findings: report.findings.filter(isPublic),
    overflow: [...report.overflow.filter(isPublic), ...hidden.map(placeholder)],
    fixed: report.fixed.filter(isPublic),
    dismissed: report.dismissed.filter(isPublic),
    notes: hidden.length > 0 ? [count, ...report.notes] : report.notes,
    shard: report.shard && { ...report.shard, memory: null },
  };
}

export function withholdFromMemory(memory: Memory): Memory {
  return { ...memory, summary: "", findings: memory.findings.filter(isPublic) };
}

/** The figures of each call, without what was read or said. */
export function withholdFromJournal(journal: object[]): object[] {
  const isHarmless = ([key, value]: [string, unknown]): boolean =>
    typeof value === "number" || ["type", "pass", "model"].includes(key);
  return journal.flatMap((entry) =>
    "tool" in entry ? [] : Object.fromEntries(Object.entries(entry).filter(isHarmless)),
  );
}
