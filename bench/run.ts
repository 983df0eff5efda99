import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readCall, transcript } from "./calls.ts";
import { type Anchor, startInstantModel } from "./instant-model.ts";
import { type Figures, measure } from "./measure.ts";
import { type Outcome, runCommand } from "./process.ts";
import { type Endpoint, startProxy } from "./proxy.ts";
import { withFolder } from "./repository.ts";
import type { Comment, Reviewer } from "./reviewers.ts";

export interface Result extends Figures {
  model: string;
  comments: Comment[];
  /** Why the review did not finish. */
  error?: string;
}

export interface Run {
  result: Result;
  outcome: Outcome;
  transcript: string;
}

export const INSTANT = "instant";

export async function runReviewer(reviewer: Reviewer, cwd: string, endpoint: Endpoint, model: string): Promise<Run> {
  const proxy = await startProxy(endpoint);
  return withFolder(async (scratch) => {
    const setting = { cwd, scratch, url: proxy.url, model };
    const outcome = await runCommand(await reviewer.command(setting));
    const calls = proxy.exchanges.map(readCall);
    const result: Result = { model, ...measure(outcome, calls), comments: [] };
    try {
      result.comments = reviewer.comments(outcome, setting);
    } catch (error) {
      const lastWords = outcome.stderr.trim().split("\n").at(-1);
      result.error = `exit code ${outcome.status}: ${error instanceof SyntaxError ? lastWords : (error as Error).message}`;
    }
    return { result, outcome, transcript: transcript(calls, outcome.start) };
  }).finally(proxy.close);
}

export async function runInstant(reviewer: Reviewer, cwd: string, anchor?: Anchor, delayMs = 0): Promise<Run> {
  const model = await startInstantModel(anchor, delayMs);
  return runReviewer(reviewer, cwd, model, INSTANT).finally(model.close);
}

const stem = (out: string, label: string, id: string): string => join(out, "results", label, id);

export function saveRun(out: string, label: string, id: string, run: Run): void {
  const path = stem(out, label, id);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.transcript.md`, run.transcript);
  writeFileSync(`${path}.stdout`, run.outcome.stdout);
  writeFileSync(`${path}.stderr`, run.outcome.stderr);
  // Written last and whole: its presence is what marks the run as done.
  writeFileSync(`${path}.tmp`, `${JSON.stringify(run.result, null, 2)}\n`);
  renameSync(`${path}.tmp`, `${path}.json`);
}

/** The saved results of one case, by label. */
export function loadResults(out: string, id: string): Map<string, Result> {
  const labels = existsSync(join(out, "results")) ? readdirSync(join(out, "results")).sort() : [];
  const saved = labels.filter((label) => existsSync(`${stem(out, label, id)}.json`));
  return new Map(saved.map((label) => [label, JSON.parse(readFileSync(`${stem(out, label, id)}.json`, "utf8"))]));
}
