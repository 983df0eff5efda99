import pLimit from "p-limit";
import type { Candidate, Problem } from "../report/report.ts";
import { describeError } from "../support/errors.ts";
import type { Suspicion } from "./confirmations.ts";
import { type Found, find } from "./finder.ts";
import type { Job } from "./job.ts";
import { judge } from "./judge.ts";
import type { Remembered } from "./memory.ts";
import { contextTokens, expectedCost, halve, type Partition } from "./plan.ts";
import { wasRaised, withoutDuplicates } from "./select.ts";
import { pathsOf, tokensOf, type Unit } from "./units.ts";

export interface PartitionOutcome {
  units: Unit[];
  kept: Candidate[];
  undecided: Candidate[];
  summary?: string;
  /** Empty if the units were reviewed to the end. */
  problems: Problem[];
}

// With this many failures and no success, the rest would only fail the same way.
const FAILURES_TO_GIVE_UP = 8;

const notReviewed = ({ units }: Partition, problem: Problem): PartitionOutcome => ({
  units,
  kept: [],
  undecided: [],
  problems: [problem],
});
const faultOf = (error: unknown): Problem => ({ kind: "fault", message: describeError(error) });

const withoutLookups = ({ confirm: _, ...candidate }: Suspicion): Candidate => candidate;

async function vet(job: Job, { units }: Partition, found: Found, settled: Remembered[]): Promise<PartitionOutcome> {
  const candidates = found.candidates.filter((candidate) => !wasRaised(candidate, settled));
  const { kept, dropped, undecided, problems } = await judge(job, candidates).catch((error) => ({
    kept: [],
    dropped: [],
    undecided: candidates,
    problems: [faultOf(error)],
  }));
  for (const finding of kept) job.request.onProgress?.({ type: "finding", finding, judged: true });
  // The second sentence, on the risk, may rest on what the judge has refuted.
  const summary = dropped.length > 0 ? found.summary?.split(/(?<=[.!?。])\s/)[0] : found.summary;
  return {
    units,
    kept: kept.map(withoutLookups),
    undecided: undecided.map(withoutLookups),
    summary,
    problems: [...(found.failure ? [found.failure] : []), ...problems],
  };
}

/** Finds and judges. A partition that the endpoint finds too large is halved. */
async function reviewPartition(
  job: Job,
  partition: Partition,
  limit: number,
  settled: Remembered[],
  onJudging: () => void,
  inherited: Candidate[] = [],
): Promise<PartitionOutcome[]> {
  const found = await find(job, partition, limit).catch(
    (error): Found => ({ candidates: [], failure: faultOf(error) }),
  );
  const candidates = withoutDuplicates([...inherited, ...found.candidates]);
  const smaller = found.overflowed && halve(partition);
  if (!smaller) {
    onJudging();
    return [await vet(job, partition, { ...found, candidates }, settled)];
  }
  const outcomes: PartitionOutcome[] = [];
  for (const half of smaller.halves)
    outcomes.push(...(await reviewPartition(job, half, smaller.limit, settled, onJudging, candidates.splice(0))));
  return outcomes;
}

/** Reviews partitions in parallel, starting them in order. Once the cap binds, no less risky one starts. */
export async function reviewPartitions(
  job: Job,
  partitions: Partition[],
  limit: number,
  settled: Remembered[],
): Promise<PartitionOutcome[]> {
  const { settings, signal, onProgress } = job.request;
  const tally = { done: 0, failed: 0 };
  let stop: Problem | undefined;

  async function run(partition: Partition, index: number): Promise<PartitionOutcome[]> {
    if (signal.aborted) return [notReviewed(partition, { kind: "fault", message: signal.reason.message })];
    if (stop) return [notReviewed(partition, stop)];
    const paths = pathsOf(partition.units);
    onProgress?.({ type: "partition", index, state: "reviewing", paths });
    const outcomes = await reviewPartition(job, partition, limit, settled, () =>
      onProgress?.({ type: "partition", index, state: "judging", paths }),
    );
    const problems = outcomes.flatMap((outcome) => outcome.problems);
    const state = problems.length > 0 ? "failed" : "done";
    tally[state]++;
    stop ??=
      tally.done === 0 && tally.failed >= FAILURES_TO_GIVE_UP
        ? problems[0]
        : problems.find(({ kind }) => kind === "cost");
    onProgress?.({ type: "partition", index, state, paths });
    return outcomes;
  }

  const outcomes = await pLimit(settings.concurrency).map(partitions, (partition, index) => {
    const estimate = expectedCost(
      job.session,
      partition,
      tokensOf(partition.units) + contextTokens(partition.units, limit),
    );
    return job.session.budget.admit(estimate, () => run(partition, index));
  });
  return outcomes.flat();
}
