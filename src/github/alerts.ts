import type { Result } from "sarif";
import { CATEGORIES, type Finding, type Report, type Severity } from "../report/report.ts";
import { UNVERIFIED } from "../report/wording.ts";

import type { ScanRecord } from "./code-scanning.ts";

const SEVERITY_OF: Partial<Record<Result.level, Severity>> = { error: "blocker", note: "nit" };

export function idOf({ partialFingerprints }: Result): string {
  return partialFingerprints?.primaryLocationLineHash ?? "";
}

function pathOf({ locations }: Result): string {
  const uri = locations?.[0]?.physicalLocation?.artifactLocation?.uri ?? "";
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}

/** The model's finding that an alert was made from, but for its quote. The checks find theirs again on every run. */
export function findingOf(result: Result): Finding | undefined {
  const category = CATEGORIES.find((name) => name === result.ruleId);
  const { startLine: line, endLine } = result.locations?.[0]?.physicalLocation?.region ?? {};
  const [title = "", ...paragraphs] = (result.message.text ?? "").split("\n\n");
  if (!category || !line || paragraphs[0] === UNVERIFIED) return undefined;
  const [message = "", ...fix] = paragraphs.join("\n\n").split("\n\nFix: ");
  return {
    ...{ id: idOf(result), path: pathOf(result), line, endLine: endLine === line ? undefined : endLine, side: "RIGHT" },
    ...{ severity: SEVERITY_OF[result.level ?? "warning"] ?? "warning", category },
    ...{ title, message, fix: fix.join("\n\nFix: "), quote: "" },
  };
}

/**
 * The earlier results that the next upload must repeat although the report lacks them: code scanning closes whatever
 * is missing. They are those in files that this run did not read, and the dismissed ones, which the record must keep.
 */
export function resultsToCarry({ results, dismissed }: ScanRecord, report: Report): Result[] {
  const statuses = new Map(report.files.map(({ path, status }) => [path, status]));
  const decided = new Set([...report.fixed, ...report.dismissed].map(({ id }) => id));
  const isCarried = (result: Result): boolean => {
    // A file can be absent from an incomplete report without being gone, as when a shard is missing.
    const status = statuses.get(pathOf(result)) ?? (report.problems.length > 0 ? "unreviewed" : undefined);
    if (dismissed.has(result)) return status !== undefined;
    if (!status || decided.has(idOf(result))) return false;
    const noModelRead = status === "unchanged" || (status === "reviewed" && !report.model);
    return status === "unreviewed" || (noModelRead && findingOf(result) !== undefined);
  };
  // Indexes and properties belong to the log that GitHub sent.
  return results.filter(isCarried).map((result) => {
    const { ruleId, level, message, locations = [], partialFingerprints } = result;
    const places = locations.map(({ physicalLocation: { artifactLocation, region } = {} }) => ({
      physicalLocation: { artifactLocation: { uri: artifactLocation?.uri }, region },
    }));
    return { ruleId, level, message, locations: places, partialFingerprints };
  });
}
