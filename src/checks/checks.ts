import type { Change } from "../change/change.ts";
import type { Candidate } from "../report/report.ts";
import { conflictMarkers } from "./conflict-markers.ts";
import { cosmeticNotes } from "./cosmetics.ts";
import { deletedTests } from "./deleted-tests.ts";
import type { Gathered, ToolSettings } from "./evidence.ts";
import { largeFile } from "./large-files.ts";
import { leakedSecrets } from "./leaked-secrets.ts";
import { leftoverStatements } from "./statements.ts";

/** The findings that need no model: at most one of each kind in a file, and only on what the change touches. */
export async function runChecks(change: Change): Promise<{ findings: Candidate[]; notes: string[] }> {
  const wanted = change.files.filter(({ skipReason }) => skipReason !== "excluded" && skipReason !== "not included");
  const source = wanted.filter(({ skipReason }) => !skipReason);
  const plan = [
    [leakedSecrets, change.files],
    [conflictMarkers, wanted],
    [largeFile, wanted],
    [leftoverStatements, source],
  ] as const;
  const findings: Candidate[] = [];
  for (const [check, files] of plan) {
    for (const file of files) findings.push(...(await check(change, file)));
  }
  return {
    findings: [...findings, ...(await deletedTests(change, source))],
    notes: await cosmeticNotes(change, source),
  };
}

/** The results of tests and linters, or undefined if none were asked for. */
export async function runTools(
  change: Change,
  settings: ToolSettings,
  signal: AbortSignal,
): Promise<Gathered | undefined> {
  if (settings.testCommand === undefined && settings.reports.length === 0) return undefined;
  return (await import("./evidence.ts")).gatherEvidence(change, settings, signal);
}
