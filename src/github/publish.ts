import type { Settings } from "../config/settings.ts";
import type { Finding } from "../report/report.ts";
import type { Memory } from "../review/memory.ts";
import type { ReviewResult } from "../review/request.ts";
import { messageOf } from "../support/errors.ts";
import { inlineComments, readHunks } from "./anchors.ts";
import { type Conversation, type Post, readConversation } from "./conversation.ts";
import { applyDismissals } from "./dismissals.ts";
import { explain, isForbidden } from "./failures.ts";
import { marker } from "./marker.ts";
import { followUpBody, postReview } from "./post-review.ts";
import { getPull } from "./pull.ts";
import { mergeStored, withMemory } from "./reconcile.ts";
import { failed, type Published } from "./run.ts";
import { publishStatus } from "./status.ts";
import { holdSameState } from "./stored-state.ts";
import { editReview, type PullRun, summaryBody } from "./summary.ts";
import { closeFixedThreads, threadsOf } from "./threads.ts";

function isNew({ repeated, unverified }: Finding): boolean {
  return !repeated && !unverified;
}

/** The new findings that no run has posted, going by the pull request itself and not only by the memory. */
function unposted({ report, memory }: ReviewResult, conversation: Conversation): Finding[] {
  const posted = new Set([
    ...threadsOf(memory.findings, conversation.threads).keys(),
    ...(conversation.memory?.findings ?? []).flatMap(({ id, status }) => (status === "fixed" ? [] : id)),
    ...conversation.reviews.flatMap(({ marker }) => (marker && marker.fields[0] === report.head ? marker.fields : [])),
  ]);
  return report.findings.filter((finding) => isNew(finding) && !posted.has(finding.id));
}

/** GitHub has no lock. If two runs posted in the same instant, the later one takes back what it doubled. */
async function withdrawDoubles(run: PullRun, review: Post, { summary, threads }: Conversation): Promise<void> {
  const { api, name, pull } = run;
  const firstOf = (id: string): unknown => threads.find(({ findingId, isFixed }) => findingId === id && !isFixed);
  for (const thread of threads) {
    if (thread.reviewId !== review.id || firstOf(thread.findingId) === thread) continue;
    await api.octokit.rest.pulls
      .deleteReviewComment({ ...api.repo, comment_id: thread.id })
      .catch(explain("withdraw a comment that another run posted too", "pull-requests: write"));
  }
  if (!summary || summary.id === review.id || review.marker?.kind !== "summary") return;
  await editReview(run, review, `${marker("review", name, pull.head)}\n\nSee the [summary](${summary.url}).`);
}

/** Brings one result to the pull request. `result` is always the most that is known, whichever call fails. */
class Publication {
  result: Published;
  readonly #run: PullRun;
  readonly #settings: Settings;
  readonly #known: Memory | undefined;
  /** The pull request as last read, while this run's new findings are not on it. */
  #beforePost: Conversation | undefined;

  constructor(run: PullRun, settings: Settings, result: ReviewResult, known: Memory | undefined) {
    this.result = result;
    this.#run = run;
    this.#settings = settings;
    this.#known = known;
  }

  async #isSuperseded(): Promise<boolean> {
    const { api, pull, warnings } = this.#run;
    const { head } = await getPull(api, pull.number);
    if (head === pull.head) return false;
    warnings.add(
      `This review of ${pull.head.slice(0, 7)} was superseded by ${head.slice(0, 7)}, which it does not cover. Its findings were not posted.`,
    );
    return true;
  }

  /** Takes in what other runs and people did while the model worked. */
  async #catchUp(conversation: Conversation): Promise<void> {
    const merged = mergeStored(this.result, this.#known, conversation.memory);
    const memory = await applyDismissals(this.#run, this.#run.pull.number, merged, conversation);
    this.result = withMemory({ ...this.result, reviewUrl: conversation.summary?.url }, memory, this.#settings);
  }

  async write(): Promise<void> {
    const run = this.#run;
    const { api, pull, name } = run;
    // The files take no commit id, so the head is checked after them.
    const paths = new Set(this.result.report.findings.filter(isNew).map(({ path }) => path));
    const hunks = await readHunks(api, pull.number, paths).catch((error) => void run.warnings.add(messageOf(error)));
    const read = (): Promise<Conversation> => readConversation(api, pull.number, name);
    let [isSuperseded, conversation] = await Promise.all([this.#isSuperseded(), read()]);
    if (isSuperseded) return;
    await this.#catchUp(conversation);

    const { summary, threads } = conversation;
    const findings = unposted(this.result, conversation);
    let review: Post | undefined;
    if (!summary || findings.length > 0) {
      const bodyFor = summary
        ? followUpBody(run, this.result.report, findings, summary.url)
        : (inline: Set<string>) => summaryBody(run, { ...this.result, threads, inline });
      this.#beforePost = conversation;
      review = await postReview(run, bodyFor, inlineComments(findings, hunks ?? new Map(), name), conversation);
      this.#beforePost = undefined;
      this.result.reviewUrl ??= review.url;
      // The review has landed. Reading it back only adds links to the summary, and shows a tie with another run.
      conversation = (await read().catch((error) => void run.warnings.add(messageOf(error)))) ?? conversation;
      await withdrawDoubles(run, review, conversation);
      await this.#catchUp(conversation);
    }
    await this.#updateSummary(conversation, review);
    const fixedIds = this.result.report.fixed.map(({ id }) => id);
    const fixed = conversation.threads.filter(({ findingId, isFixed }) => !isFixed && fixedIds.includes(findingId));
    await closeFixedThreads(run, pull.number, fixed, { name, head: pull.head });
  }

  async #updateSummary({ summary, threads }: Conversation, posted: Post | undefined): Promise<void> {
    if (!summary) return;
    const body = summaryBody(this.#run, { ...this.result, threads });
    // A run that learnt nothing leaves the earlier figures standing.
    const isIdle = !posted && this.result.report.usage.calls === 0 && holdSameState(body, summary.body);
    if (!isIdle) await editReview(this.#run, summary, body);
  }

  async recover(error: unknown): Promise<void> {
    const run = this.#run;
    if (run.withheldKey && isForbidden(error)) {
      run.warnings.add("This run's token is read-only, so the result is in the job summary alone.");
      run.warnings.add(messageOf(error));
      return;
    }
    if (this.#beforePost && (await this.#isSuperseded().catch(() => false))) {
      run.warnings.add(messageOf(error));
      return;
    }
    this.result = { ...this.result, report: failed(run, error, this.result.report) };
    const { summary, memory, threads = [] } = this.#beforePost ?? {};
    if (!summary || isForbidden(error)) return;
    // The summary shows the findings but keeps the old memory, so that the next run posts them.
    await editReview(run, summary, summaryBody(run, { report: this.result.report, memory, threads })).catch((cause) =>
      run.warnings.add(messageOf(cause)),
    );
  }
}

/** Never throws: what could not be posted comes back as a fault in the report. `known` is the memory it started from. */
export async function publish(
  run: PullRun,
  settings: Settings,
  result: ReviewResult,
  known: Memory | undefined,
): Promise<Published> {
  const publication = new Publication(run, settings, result, known);
  await publication.write().catch((error) => publication.recover(error));
  const { report, reviewUrl } = publication.result;
  return { ...publication.result, report: await publishStatus(run, run.name, report, reviewUrl) };
}
