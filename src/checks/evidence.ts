import type { Change } from "../change/change.ts";
import type { Settings } from "../config/settings.ts";
import { messageOf } from "../support/errors.ts";
import { createLocator } from "./locator.ts";
import { readReports } from "./report-files.ts";
import { runTests } from "./test-command.ts";
import {
  type Evidence,
  failedCommand,
  failedTests,
  type Located,
  linterResults,
  skippedTests,
} from "./tool-evidence.ts";
import type { ToolResult } from "./tool-result.ts";

export type { Evidence };
/** Partial if the tests or a report gave no result. */
export type Gathered = Evidence & { isPartial: boolean };
export type ToolSettings = Pick<Settings, "testCommand" | "reports" | "timeout">;

/** Masked here, while the texts are whole: a later cut could leave half a secret. */
async function locateAll(
  change: Change,
  results: ToolResult[],
  root: { dir: string; tree: string },
): Promise<Located[]> {
  if (results.length === 0) return [];
  const { secrets } = change;
  const locate = await createLocator(change, root);
  await secrets.scan(results.map(({ name, text }) => `${name}\n${text}`).join("\n"), "");
  return results.map((result) => ({
    ...result,
    name: secrets.mask(result.name),
    text: secrets.mask(result.text),
    at: locate(result.places),
  }));
}

async function gather(
  change: Change,
  { testCommand, reports, timeout }: ToolSettings,
  signal: AbortSignal,
): Promise<Gathered> {
  const { scope, secrets } = change;
  const { workTree } = scope;
  const isRefused = "refusal" in workTree;
  const root = isRefused ? { dir: process.cwd(), tree: scope.head } : workTree;
  const seconds = timeout / 2;
  const run = testCommand && !isRefused && (await runTests(testCommand, root.dir, { signal, seconds, secrets }));
  const wasStopped = run && !run.passed && signal.aborted;

  const { results, notes } = await readReports(reports, root.dir);
  if (testCommand && isRefused) notes.unshift(`The tests did not run: ${workTree.refusal}`);
  if (wasStopped) notes.unshift("The tests were stopped before they finished.");

  const located = await locateAll(change, results, root);
  const { failed = [], skipped = [], error = [], warning = [] } = Object.groupBy(located, ({ kind }) => kind);
  const parts = [
    await failedTests(change, failed),
    ...(run && !run.passed && !wasStopped && failed.length === 0 ? [await failedCommand(change, run, seconds)] : []),
    skippedTests(skipped),
    await linterResults(change, [...error, ...warning]),
  ];
  return secrets.maskAll({
    findings: parts.flatMap((part) => part.findings),
    notes: [...notes, ...parts.flatMap((part) => part.notes)],
    observations: parts.flatMap((part) => part.observations),
    isPartial: notes.length > 0,
  });
}

/** Runs `test-command`, then reads `reports`. A failure here is a note, so that it cannot cost the review's findings. */
export function gatherEvidence(change: Change, settings: ToolSettings, signal: AbortSignal): Promise<Gathered> {
  return gather(change, settings, signal).catch((error) => ({
    findings: [],
    observations: [],
    notes: [`The tests and reports could not be used: ${messageOf(error)}`],
    isPartial: true,
  }));
}
