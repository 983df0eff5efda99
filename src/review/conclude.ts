import type { Session } from "../agent/session.ts";
import type { Change } from "../change/change.ts";
import type { Gathered } from "../checks/evidence.ts";
import type { Candidate, FileOutcome, Problem, Report } from "../report/report.ts";
import { skippedReport, verdictOf } from "../report/verdict.ts";
import { messageOf } from "../support/errors.ts";
import { fileOutcomes, IN_ANOTHER_SHARD, rememberFiles, skippedNewFilesNote } from "./coverage.ts";
import { reconcileChecks, reconcileModel, withFewFixed } from "./ledger.ts";
import { emptyMemory, type Memory, type Remembered } from "./memory.ts";
import type { PassesOutcome } from "./passes.ts";
import type { Recall } from "./recall.ts";
import type { ReviewRequest, ReviewResult } from "./request.ts";
import { restate } from "./restate.ts";

export interface Results {
  request: ReviewRequest;
  change: Change;
  recalled: Recall;
  tracked: Remembered[];
  checks: { findings: Candidate[]; notes: string[] };
  passes?: PassesOutcome;
  /** Why no model could be used. */
  problem?: Problem;
  session?: Session;
  model?: string;
}

export function distinctProblems(problems: Problem[]): Problem[] {
  return [...new Map(problems.map((problem) => [problem.message, problem])).values()];
}

function problemsOf({ request: { signal }, passes, problem }: Results, evidence?: Gathered): Problem[] {
  const testsWereStopped = signal.aborted && evidence?.isPartial;
  return distinctProblems([
    ...(problem ? [problem] : []),
    ...(passes ? [...passes.partitions, passes.again].flatMap(({ problems }) => problems) : []),
    ...(testsWereStopped ? [{ kind: "fault" as const, message: messageOf(signal.reason) }] : []),
  ]);
}

function outcomeWithoutPartition({ request: { settings }, passes }: Results): Omit<FileOutcome, "path"> {
  if (settings.hygieneOnly) return { status: "reviewed", reason: "model-free checks only" };
  return passes && settings.shard
    ? { status: "skipped", reason: IN_ANOTHER_SHARD }
    : { status: "unreviewed", reason: "no model ran" };
}

function summaryOf({ request, change, recalled, passes, problem }: Results): string {
  if (request.settings.hygieneOnly) return "Only the model-free checks ran. No model reviewed this.";
  if (problem) return "No model reviewed this.";
  if (change.files.length === 0) return "There is nothing to review.";
  if (recalled.fingerprints.size === 0) return "No file needed a model's review.";
  const spoken = passes?.partitions.filter(({ summary }) => summary) ?? [];
  const earlier = recalled.due.length === 0 ? request.memory?.summary : undefined;
  return (spoken.find(({ kept }) => kept.length > 0) ?? spoken[0])?.summary ?? earlier ?? "";
}

/** Turns all that a run learnt into its Report and the next run's memory. */
export async function conclude(results: Results, evidence?: Gathered): Promise<ReviewResult> {
  const { request, change, recalled, checks, passes, problem, session } = results;
  const { scope, settings, secrets, memory: previous = emptyMemory() } = request;
  const partitions = passes?.partitions ?? [];
  const problems = problemsOf(results, evidence);
  const files = fileOutcomes(change, recalled, partitions, outcomeWithoutPartition(results));
  const summary = summaryOf(results);

  const toolsAreSilent = evidence ? evidence.isPartial : previous.head === scope.head;
  const checked = reconcileChecks(
    previous.findings,
    [...checks.findings, ...(evidence?.findings ?? [])],
    settings.minSeverity,
    toolsAreSilent,
  );
  // With no model to look again, the model's earlier findings are neither shown nor touched.
  const found = await reconcileModel(change, settings.hygieneOnly ? [] : results.tracked, passes);
  const findings = withFewFixed([...found.findings, ...checked]);
  const memory: Memory = secrets.maskAll(
    settings.hygieneOnly
      ? { ...previous, findings: [...previous.findings.filter(({ check }) => !check), ...findings] }
      : {
          version: 1,
          head: problems.length === 0 ? scope.head : previous.head,
          summary: problem ? previous.summary : summary,
          ...rememberFiles(recalled, files, partitions),
          findings,
        },
  );

  const lists = restate({ findings }, settings, found.unverified);
  const isEmpty = files.length === 0 && problems.length === 0 && lists.findings.length === 0;
  const report: Report = secrets.maskAll({
    ...skippedReport(summary),
    ...(!isEmpty && { verdict: verdictOf({ ...lists, files, problems }) }),
    ...lists,
    files,
    ...(session && { usage: session.usage() }),
    problems,
    notes: [...skippedNewFilesNote(change), ...checks.notes, ...(evidence?.notes ?? [])],
    kind: scope.kind,
    base: scope.base,
    head: scope.head,
    model: problem ? undefined : (session?.gateway.provider.model ?? results.model),
    failOn: settings.failOn,
    shard: settings.shard && { ...settings.shard, memory },
  });
  return { report, memory, journal: secrets.maskAll(session?.journal ?? []), change };
}
