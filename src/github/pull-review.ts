import type { Scope } from "../change/scope.ts";
import { resolveSettings } from "../config/resolve.ts";
import type { Settings } from "../config/settings.ts";
import type { Memory } from "../review/memory.ts";
import type { ReviewResult } from "../review/request.ts";
import { restate } from "../review/restate.ts";
import { review } from "../review/review.ts";
import { messageOf } from "../support/errors.ts";
import { connect } from "./api.ts";
import { readConversation } from "./conversation.ts";
import { applyDismissals } from "./dismissals.ts";
import { publish } from "./publish.ts";
import { getPull } from "./pull.ts";
import { pullScope } from "./pull-scope.ts";
import { failed, type Published, type Run, settingsOf, withWarnings } from "./run.ts";
import { basicCredential } from "./scratch-repo.ts";
import { publishStatus } from "./status.ts";
import { editReview, type PullRun, summaryBody } from "./summary.ts";

export interface PullOptions extends Pick<Run, "cwd" | "given" | "post" | "secrets" | "signal" | "onProgress"> {
  /** OWNER/NAME */
  repo: string;
  number: number;
  token: string | undefined;
}

async function recall(run: PullRun): Promise<Memory | undefined> {
  // Without a token nothing on the pull request is this reviewer's own.
  if (!run.api.token) return undefined;
  const conversation = await readConversation(run.api, run.pull.number, run.name);
  return conversation.memory && applyDismissals(run, run.pull.number, conversation.memory, conversation);
}

async function examine(run: PullRun): Promise<{ settings: Settings; result: ReviewResult; memory?: Memory }> {
  const { secrets, signal, withheldKey, onProgress, pull } = run;
  const recalling = recall(run);
  // Its failure is met below, once there is a scope to clean up.
  recalling.catch(() => {});
  const scope = await pullScope(run, pull);
  try {
    const [settings, memory] = await Promise.all([settingsOf(run, scope), recalling]);
    const request = { scope, settings, secrets, memory, signal, withheldKey, onProgress };
    const result = await (run.merge ? run.merge(pull.head, settings) : review(request));
    return { settings, result, memory };
  } finally {
    await scope.dispose();
  }
}

/** After a run that came to nothing, the summary of an older commit must not pass for this one's. */
async function flagUnreviewed(run: PullRun, error: unknown): Promise<void> {
  const { api, pull, name } = run;
  const [{ summary, memory, outcome, threads }, { head }] = await Promise.all([
    readConversation(api, pull.number, name),
    getPull(api, pull.number),
  ]);
  if (head !== pull.head || outcome?.head === head) return;
  const settings = resolveSettings(run.given);

  const report = { ...failed(run, error), ...(memory && restate(memory, settings)), head, failOn: settings.failOn };
  if (summary) await editReview(run, summary, summaryBody(run, { report, memory, threads }));
  await publishStatus(run, name, report);
}

/** Reviews what the pull request's earlier reviews have not covered, and publishes it if `post` is set. */
export async function reviewPull(run: PullRun): Promise<Published> {
  const flag = async (error: unknown): Promise<void> => {
    if (run.post) await flagUnreviewed(run, error).catch((cause) => run.warnings.add(messageOf(cause)));
  };
  const { settings, result, memory } = await examine(run).catch(async (error) => {
    await flag(error);
    throw error;
  });
  // Shards of another commit say nothing about this one.
  const isCurrent = result.report.head === run.pull.head;
  if (!isCurrent) await flag(result.report.problems.at(-1)?.message);
  const published = run.post && isCurrent ? await publish(run, settings, result, memory) : result;
  return { ...published, repoUrl: run.pull.repoUrl };
}

async function startRun({ repo, number, token, ...options }: PullOptions): Promise<PullRun> {
  const { timeout, name, dryRun, shard } = resolveSettings(options.given);
  const post = options.post && !dryRun && !shard;
  if (post && !token) throw new Error("Posting needs a GitHub token. Set GITHUB_TOKEN.");
  options.secrets.add(token);
  options.secrets.add(token && basicCredential(token));
  // What was found is still posted after the signal.
  const api = connect({ repo, token, endsAt: Date.now() + timeout * 1000, signal: post ? undefined : options.signal });
  return { ...options, api, post, name, warnings: new Set(), pull: await getPull(api, number) };
}

/** Reviews a pull request by its number, be it a draft or closed. The working directory need not be a repository. */
export async function reviewPullRequest(options: PullOptions): Promise<Published> {
  const run = await startRun(options);
  const published = await reviewPull(run);
  return { ...published, report: withWarnings(run, published.report) };
}

/** The caller disposes of the scope. */
export async function openPullScope(options: PullOptions): Promise<Scope> {
  const run = await startRun({ ...options, post: false });
  return pullScope(run, run.pull);
}
