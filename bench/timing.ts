import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { findAnchor } from "./instant-model.ts";
import { type Figures, median } from "./measure.ts";
import { DEFAULT_CLI, type Reviewer } from "./reviewers.ts";
import { type Run, runInstant } from "./run.ts";

export interface TimingOptions {
  manifest?: string[];
  repos: string;
  work: string;
  only?: string;
  cli: string;
  runs: number;
}

export function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number of 1 or more.");
  return Number(text);
}

export const timingCommand = (name: string, runs: number): Command =>
  new Command(`node bench/${name}.ts`)
    .option("--manifest <files...>", "real changes to time as well")
    .option("--repos <dir>", "the folder that holds their repositories", ".")
    .option("--work <dir>", "where prepared repositories are kept", join(tmpdir(), "cline-review-bench"))
    .option("--only <ids>", "these cases, separated by commas")
    .option("--cli <path>", "the script of cline-review", DEFAULT_CLI)
    .option("--runs <n>", "runs behind each median", positive, runs);

/** A review that failed is no timing. */
export async function timeReview(reviewer: Reviewer, cwd: string, delayMs = 0): Promise<Run> {
  const run = await runInstant(reviewer, cwd, await findAnchor(cwd), delayMs);
  if (run.result.error) throw new Error(`A timed review failed with ${run.result.error}`);
  return run;
}

/** `--full-review` is no first review: it also judges again what the last run found. */
export async function timeFirstReview(reviewer: Reviewer, cwd: string, delayMs = 0): Promise<Run> {
  await rm(join(cwd, ".git", "cline-review"), { recursive: true, force: true });
  const run = await timeReview(reviewer, cwd, delayMs);
  if (run.result.calls === 0) throw new Error("A first review called no model, so its time would mislead.");
  return run;
}

export type Timing = Pick<Figures, "calls" | "ownSeconds" | "wallSeconds" | "peakMegabytes">;

/** Takes turns, so that a busy moment slows every subject alike. A first round warms the caches and is dropped. */
export async function medians<Name extends string>(
  runs: number,
  subjects: Record<Name, () => Promise<Timing>>,
): Promise<Record<Name, Timing>> {
  const samples = (Object.keys(subjects) as Name[]).map((name) => ({ name, timings: [] as Timing[] }));
  for (let round = 0; round <= runs; round++) {
    for (const { name, timings } of samples) timings.push(await subjects[name]());
  }
  const keys = ["calls", "ownSeconds", "wallSeconds", "peakMegabytes"] as const;
  const middle = (timings: Timing[]): object =>
    Object.fromEntries(keys.map((key) => [key, median(timings.slice(1).map((timing) => timing[key] ?? Number.NaN))]));
  return Object.fromEntries(samples.map(({ name, timings }) => [name, middle(timings)])) as Record<Name, Timing>;
}
