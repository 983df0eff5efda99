import { renderSummary } from "../report/markdown.ts";
import { openFindings, type Report } from "../report/report.ts";
import type { Memory } from "../review/memory.ts";
import type { Post, Thread } from "./conversation.ts";
import { explain, writeOnce } from "./failures.ts";
import { firstLine, markedBody } from "./marker.ts";
import { fileLinker, type Pull } from "./pull.ts";
import { type Run, withWarnings } from "./run.ts";
import { summaryMarker } from "./stored-state.ts";
import { threadsOf } from "./threads.ts";

/** One reviewer at work on one pull request. */
export interface PullRun extends Run {
  pull: Pull;
  name: string;
}

export interface Summary {
  report: Report;
  memory: Memory | undefined;
  threads: Thread[];
  /** Findings whose comments are posted together with this body. */
  inline?: Set<string>;
}

export function summaryBody(run: PullRun, { report, memory, threads, inline }: Summary): string {
  const linked = threadsOf([...openFindings(report), ...report.fixed, ...report.dismissed], threads);
  return markedBody(summaryMarker(run.name, report, memory && run.secrets.maskAll(memory)), (maxBytes) =>
    renderSummary(withWarnings(run, report), {
      maxBytes,
      name: run.name,
      fileUrl: fileLinker(run.pull.repoUrl, report),
      commentUrls: new Map([...linked].map(([id, { url }]) => [id, url])),
      inline,
      moreUrl: run.runUrl,
    }),
  );
}

export async function editReview({ api, pull }: PullRun, review: Post, body: string): Promise<void> {
  if (review.body === body) return;
  const { pulls } = api.octokit.rest;
  const target = { ...api.repo, pull_number: pull.number, review_id: review.id };
  await writeOnce<unknown>(
    api,
    () => pulls.updateReview({ ...target, body }),
    async () => (firstLine((await pulls.getReview(target)).data.body) === firstLine(body) ? true : undefined),
  ).catch(explain("update the summary", "pull-requests: write"));
}
