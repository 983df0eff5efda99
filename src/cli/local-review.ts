import type { LocalScope, Selection } from "../change/local-scope.ts";
import type { RawSettings } from "../config/resolve.ts";
import { settingEntries } from "../config/settings.ts";
import { openFindings, type Report } from "../report/report.ts";
import { skippedReport } from "../report/verdict.ts";
import type { ReviewRequest, ReviewResult } from "../review/request.ts";
import { review } from "../review/review.ts";
import { messageOf } from "../support/errors.ts";
import { plural } from "../support/text.ts";
import type { Run } from "./run.ts";
import type { MemoryName, State } from "./state.ts";

/** One review of local code, with all that is needed to look it up and to record it. */
export interface LocalJob {
  run: Run;
  state?: State;
  selection: Selection;
  scope: LocalScope;
  notes: string[];
  /** Set when the base is an earlier review's tree: how many findings that review left open. */
  openBefore?: number;
}

const lineOf = ({ selection, scope }: LocalJob, paths = selection.paths): unknown[] => [
  selection.head ?? scope.branch,
  paths,
];

/** The flags that a later `fix` or `ask` takes over. No stored value can choose an endpoint or a command. */
export function shapingFlags(given: Record<string, unknown>): RawSettings {
  const keys = settingEntries("file").filter(({ key }) => key in given && key !== "maxCost" && key !== "failOn");
  return Object.fromEntries(keys.map(({ key }) => [key, given[key]]));
}

/** Moves the base up to the tree that was last reviewed in full. */
export async function sinceLastReview(job: LocalJob): Promise<LocalJob> {
  const { state, scope, notes } = job;
  const earlier = (await state?.reviewedTree(lineOf(job))) ?? (await state?.reviewedTree(lineOf(job, [])));
  if (!earlier || !(await scope.snapshot.restore(earlier.objects, [earlier.tree]))) {
    return {
      ...job,
      notes: [...notes, "No earlier complete review of this branch is on record, so this is the whole change."],
    };
  }
  const reminder =
    `Earlier reviews left ${plural(earlier.openFindings, "finding")} open, which this one does not cover. ` +
    "Run without --since-last-review to see what is still open.";
  return {
    ...job,
    selection: { ...job.selection, pinnedBase: earlier.tree },
    scope: { ...scope, base: earlier.tree },
    notes: earlier.openFindings > 0 ? [...notes, reminder] : notes,
    openBefore: earlier.openFindings,
  };
}

export function nothingToReview({ selection, openBefore }: LocalJob): string {
  const { kind, paths, staged, base, head } = selection;
  const where = paths.length > 0 ? ` in ${paths.join(", ")}` : "";
  if (kind === "audit") return `Nothing was reviewed: there are no files${where || " here"} that git does not ignore.`;
  if (openBefore !== undefined) return `Nothing was reviewed: no change${where} since the last review.`;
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
    change: [...share, trees],
  };
}

async function record(job: LocalJob, state: State, report: Report): Promise<void> {
  const { run, selection, scope } = job;
  const { base, head, branch, snapshot } = scope;
  const [objects, restored] = await Promise.all([snapshot.looseObjects(), snapshot.looseObjects("restored")]);
  const local = { selection, branch, base, head, objects: { ...restored, ...objects } };
  await state.saveLastReview({ report, given: shapingFlags(run.given), local });

  const isPartial = run.settings.hygieneOnly || run.settings.shard || run.given.include || run.given.exclude;
  if (!objects || isPartial || scope.kind === "audit" || report.verdict === "incomplete") return;
  const open = openFindings(report).length + (job.openBefore ?? 0);
  await state.saveReviewedTree(lineOf(job), { tree: head, objects, openFindings: open });
}

/** Reviews with what earlier runs left, and leaves the same for later ones. */
export async function reviewLocally(job: LocalJob, request: ReviewRequest): Promise<ReviewResult> {
  const { state, run } = job;
  const { hygieneOnly, failOn } = request.settings;
  const name = state && !hygieneOnly ? await memoryNameOf(job) : undefined;
  const result = await review({ ...request, memory: request.memory ?? (name && (await state?.memory(name))) });

  const isEmpty = result.change?.files.length === 0;
  const outcome = isEmpty
    ? { ...skippedReport(nothingToReview(job)), kind: job.scope.kind, files: result.report.files, failOn }
    : result.report;
  const report = { ...outcome, shard: result.report.shard, notes: [...outcome.notes, ...job.notes] };
  // A hook's silent check must not displace the review that `ask` and `fix` are about.
  const isWorthKeeping = openFindings(report).length > 0 || (!hygieneOnly && !isEmpty);
  try {
    if (name) await state?.saveMemory(name, result.memory);
    if (state && isWorthKeeping) await record(job, state, report);
  } catch (error) {
    report.notes.push(`This review could not be remembered, so the next one starts afresh: ${messageOf(error)}`);
  }
  return { ...result, report: run.secrets.maskAll(report) };
}
