import { MissingKeyError, resolveProvider } from "../agent/provider.ts";
import { loadChange } from "../change/change.ts";
import { DEFAULT_MAX_COST, type Settings } from "../config/settings.ts";
import { Codebase } from "../context/codebase.ts";
import type { FileOutcome } from "../report/report.ts";
import { estimateTokens } from "../support/text.ts";
import { maskKeys, modelAccess } from "./access.ts";
import { fileOutcomes, IN_ANOTHER_SHARD } from "./coverage.ts";
import { finderTask } from "./finder-task.ts";
import { emptyMemory } from "./memory.ts";
import { expectedCost, expectedTokens, PARTITION_TOKENS, partitionLimit, plan, roleOf } from "./plan.ts";
import { recall, unread } from "./recall.ts";
import type { ReviewRequest } from "./request.ts";
import type { Risk } from "./risk.ts";
import { openSession } from "./session.ts";
import { pathsOf } from "./units.ts";

export interface Preview {
  model?: string;
  /** The files that no partition holds. */
  files: FileOutcome[];
  partitions: { paths: string[]; risk: Risk; model?: string; briefingTokens: number; task: string }[];
  estimate: { calls: number; inputTokens: number; outputTokens: number; cost: number | null };
  cap: string;
}

const CALLS_PER_PARTITION = 3;

/** Any other fault in the set-up fails the plan, as it would the review. */
function lacksKey(settings: Settings): boolean {
  try {
    if (!settings.hygieneOnly) resolveProvider(settings);
    return false;
  } catch (error) {
    if (error instanceof MissingKeyError) return true;
    throw error;
  }
}

/** What a review would send and cost. It calls no model, runs no tests and needs no key. */
export async function previewPlan(given: ReviewRequest): Promise<Preview> {
  const { scope, settings, secrets, signal, memory = emptyMemory() } = given;
  maskKeys(given);
  // A stand-in for a missing key, since the prices do not depend on it.
  const request = lacksKey(settings) ? { ...given, settings: { ...settings, apiKey: "none" } } : given;
  const { reviewer } = await modelAccess(request);
  const [change, session] = await Promise.all([
    loadChange(scope, settings, secrets, signal),
    reviewer && openSession(request),
  ]);
  const recalled = recall(change, memory, reviewer?.key ?? memory.key, settings.fullReview);
  const profiles = session?.gateway.profiles;
  const limit = session ? partitionLimit(session) : PARTITION_TOKENS;
  const planned = settings.hygieneOnly ? [] : plan(unread(recalled), limit, settings);
  const material = {
    request,
    change,
    recalled,
    codebase: new Codebase(change),
    known: [],
  };

  const partitions: Preview["partitions"] = [];
  const estimate = { calls: planned.length * CALLS_PER_PARTITION, inputTokens: 0, outputTokens: 0, cost: 0 };
  for (const partition of planned) {
    const task = secrets.mask(await finderTask(material, partition.units, limit));
    partitions.push({
      paths: pathsOf(partition.units),
      risk: partition.risk,
      model: profiles?.[roleOf(partition)].id,
      briefingTokens: estimateTokens(task),
      task,
    });
    const { finder, judge } = expectedTokens(estimateTokens(task));
    estimate.inputTokens += finder.input + judge.input;
    estimate.outputTokens += finder.output + judge.output;
    const { price } = settings;
    if (session) estimate.cost += expectedCost(session, partition, estimateTokens(task));
    else if (price) estimate.cost = (estimate.inputTokens * price.input + estimate.outputTokens * price.output) / 1e6;
  }
  const held = new Set(partitions.flatMap(({ paths }) => paths));
  const otherwise = {
    status: "skipped" as const,
    reason: settings.hygieneOnly ? "model-free checks only" : IN_ANOTHER_SHARD,
  };
  return {
    model: profiles?.main.id,
    files: fileOutcomes(change, recalled, [], otherwise).filter(({ path }) => !held.has(path)),
    partitions,
    estimate: { ...estimate, cost: (session?.budget.isPriced ?? settings.price) ? estimate.cost : null },
    cap: session?.budget.description ?? `$${settings.maxCost ?? DEFAULT_MAX_COST}`,
  };
}
