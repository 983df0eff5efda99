import type { Session } from "../agent/session.ts";
import { Codebase } from "../context/codebase.ts";
import type { Job } from "./job.ts";
import { type Judged, judge } from "./judge.ts";
import type { Remembered } from "./memory.ts";
import { type PartitionOutcome, reviewPartitions } from "./partitions.ts";
import { partitionLimit, plan } from "./plan.ts";
import { unread } from "./recall.ts";
import { needsJudge } from "./track.ts";
import { pathsOf } from "./units.ts";

export interface PassesOutcome {
  partitions: PartitionOutcome[];
  /** The open findings of earlier runs whose code changed. */
  again: Judged<Remembered>;
}

/** All of a review that needs a model. */
export async function runPasses(
  material: Omit<Job, "codebase" | "session">,
  session: Session,
  tracked: Remembered[],
): Promise<PassesOutcome> {
  const job: Job = { ...material, session, codebase: new Codebase(material.change) };
  const { settings, onProgress } = job.request;
  const { due, fingerprints, finishedParts } = job.recalled;
  const limit = partitionLimit(session);

  const planned = plan(unread(job.recalled), limit, settings);
  const isFinished = ({ part }: { part?: string }): boolean => part !== undefined && finishedParts.has(part);
  const partitions = planned
    .map((one) => ({ ...one, units: one.units.filter((unit) => !isFinished(unit)) }))
    .filter(({ units }) => units.length > 0);
  const finished: PartitionOutcome = {
    units: planned.flatMap(({ units }) => units.filter(isFinished)),
    kept: [],
    undecided: [],
    problems: [],
  };
  const files = pathsOf(planned.flatMap(({ units }) => units)).length;
  onProgress?.({ type: "planned", partitions: partitions.length, files, unchanged: fingerprints.size - due.length });

  const isFirstShard = (settings.shard?.index ?? 1) === 1;
  const [again, outcomes] = await Promise.all([
    judge(job, isFirstShard ? tracked.filter(needsJudge) : []),
    reviewPartitions(
      job,
      partitions,
      limit,
      tracked.filter((finding) => !needsJudge(finding)),
    ),
  ]);
  return { partitions: [...outcomes, finished], again };
}
