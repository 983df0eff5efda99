import type { LocalScope, Selection } from "../change/local-scope.ts";
import type { RawSettings } from "../config/resolve.ts";
import { settingEntries } from "../config/settings.ts";
import { type Finding, openFindings } from "../report/report.ts";
import { quoteOf } from "../review/ground.ts";
import type { Memory } from "../review/memory.ts";
import type { ReviewRequest, ReviewResult } from "../review/request.ts";
import { review } from "../review/review.ts";
import { messageOf } from "../support/errors.ts";
import type { Run } from "./run.ts";
import { memoryAfter, withEarlierFindings } from "./since.ts";
import type { MemoryName, State } from "./state.ts";

/** One review of local code, with all that is needed to look it up and to record it. */
export interface LocalJob {
  run: Run;
  state?: State;
  selection: Selection;
  scope: LocalScope;
  notes: string[];
  /** Under --since-last-review, the memory of the review whose tree is the base. */
  earlier?: Memory;
}

const NO_EARLIER_REVIEW = "No earlier complete review of this branch is on record, so this is the whole change.";

/** Reviews of one branch and one set of paths follow on from each other. */
function lineOf({ selection, scope }: LocalJob, paths = selection.paths): unknown[] {
  return [selection.head ?? scope.branch, paths];
}

/** The flags that a later `fix` or `ask` takes over. No stored value can choose an endpoint or a command. */
export function shapingFlags(given: Record<string, unknown>): RawSettings {
  const keys = settingEntries("file").filter(({ key }) => key in given && key !== "maxCost" && key !== "failOn");
  return Object.fromEntries(keys.map(({ key }) => [key, given[key]]));
}

/** Moves the base up to the tree that was last reviewed in full. */
export async function sinceLastReview(job: LocalJob): Promise<LocalJob> {
  const { state, scope, selection, notes } = job;
  const last = (await state?.reviewedTree(lineOf(job))) ?? (await state?.reviewedTree(lineOf(job, [])));
  if (!last || !(await scope.snapshot.restore(last.objects, [last.tree]))) {
    return { ...job, notes: [...notes, NO_EARLIER_REVIEW] };
  }
  return {
    ...job,
    selection: { ...selection, pinnedBase: last.tree, followsOn: true },
    scope: { ...scope, base: last.tree },
    earlier: last.memory,
  };
}

export function nothingToReview({ selection, earlier }: LocalJob): string {
  const { kind, paths, staged, base, head } = selection;
  const where = paths.length > 0 ? ` in ${paths.join(", ")}` : "";
  if (kind === "audit") return `Nothing was reviewed: there are no files${where || " here"} that git does not ignore.`;
  if (earlier) return `Nothing was reviewed: no change${where} since the last review.`;
  if (where) return `Nothing was reviewed: no change${where}. To review whole files, use "cline-review audit".`;
  if (staged) return "Nothing was reviewed: nothing is staged.";
  if (base) return `Nothing was reviewed: ${head ?? "the work tree"} adds nothing to ${base}.`;
  return 'Nothing was reviewed: there is no change. For the last commit, add "--base HEAD~1"; for whole files, use "audit".';
}

export async function memoryNameOf(job: LocalJob): Promise<MemoryName> {
  const { selection, scope, run } = job;
  const trees = await scope.git.text(["rev-parse", `${scope.base}^{tree}`, `${scope.head}^{tree}`]);
  const share = [scope.kind, scope.paths, run.settings.shard, run.given.include, run.given.exclude];
  return {
    scope: [...share, lineOf(job), selection.base, Boolean(selection.staged), selection.pinnedBase],
    // Findings carried over from an earlier review are not about this pair of trees.
    change: [...share, trees, selection.followsOn && lineOf(job)],
  };
}

/** Locally a fixed finding has no thread to keep closed: it is told once, and forgotten. */
function withoutFixed(memory: Memory): Memory {
  return { ...memory, findings: memory.findings.filter(({ status }) => status !== "fixed") };
}

/** A finding also leaves the change when its code is committed or pushed, which is no fix. */
async function trulyFixed({ selection }: LocalJob, { change, report }: ReviewResult): Promise<Finding[]> {
  // A carried-over finding is outside the change from the start, and its fix may lie in another file.
  if (!change || selection.followsOn) return report.fixed;
  const stands = async ({ path, side, line, endLine, quote }: Finding): Promise<boolean> =>
    side === "RIGHT" &&
    !change.files.some((file) => file.path === path) &&
    quoteOf((await change.sources.lines(path)) ?? [], line, endLine) === quote;
  const standing = await Promise.all(report.fixed.map(stands));
  return report.fixed.filter((_, index) => !standing[index]);
}

async function record(job: LocalJob, state: State, { report, memory }: ReviewResult): Promise<void> {
  const { run, selection, scope } = job;
  const { base, head, branch, snapshot } = scope;
  const [objects, restored] = await Promise.all([snapshot.looseObjects(), snapshot.looseObjects("restored")]);
  const local = { selection, branch, base, head, objects: { ...restored, ...objects } };
  await state.saveLastReview({ report, given: shapingFlags(run.given), local });

  const isPartial = run.settings.hygieneOnly || run.settings.shard || run.given.include || run.given.exclude;
  if (!objects || isPartial || scope.kind === "audit" || report.verdict === "incomplete") return;
  await state.saveReviewedTree(lineOf(job), { tree: head, objects, memory: withoutFixed(memory) });
}

/** Reviews with what earlier runs left, and leaves the same for later ones. */
export async function reviewLocally(job: LocalJob, request: ReviewRequest): Promise<ReviewResult> {
  const { state, run, earlier } = job;
  const { settings } = request;
  const name = state && !settings.hygieneOnly ? await memoryNameOf(job) : undefined;
  const memory = request.memory ?? (name && (await state?.memory(name))) ?? (earlier && memoryAfter(earlier));
  const own = await review({ ...request, memory });
  const result = earlier ? await withEarlierFindings(own, earlier, settings) : own;

  const hasFindings = openFindings(result.report).length > 0;
  const isEmpty = result.change?.files.length === 0;
  const report = {
    ...result.report,
    fixed: await trulyFixed(job, result),
    notes: [...result.report.notes, ...job.notes],
  };
  if (isEmpty) report.summary = nothingToReview(job);
  // With nothing to review, not even a missing key is a fault.
  if (isEmpty && !hasFindings) Object.assign(report, { verdict: "skipped", problems: [] });

  try {
    if (name) await state?.saveMemory(name, withoutFixed(own.memory));
    // A hook's silent check, or a run without a key, must not displace the review that `ask` and `fix` are about.
    const isNews = hasFindings || report.model !== undefined;
    if (state && isNews && !isEmpty) await record(job, state, { ...result, report });
  } catch (error) {
    report.notes.push(`This review could not be remembered, so the next one starts afresh: ${messageOf(error)}`);
  }
  return { ...result, report: run.secrets.maskAll(report) };
}
