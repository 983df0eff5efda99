import { folderFiles } from "../change/rule-files.ts";
import { readConfigFile } from "../config/config-file.ts";
import { resolveSettings } from "../config/resolve.ts";
import type { Settings } from "../config/settings.ts";
import { connect } from "../github/api.ts";
import { auditRepository } from "../github/audit.ts";
import { getPull, type Pull } from "../github/pull.ts";
import { runCommand } from "../github/pull-command.ts";
import { reviewPull } from "../github/pull-review.ts";
import type { Outcome, Run } from "../github/run.ts";
import { publishStatus } from "../github/status.ts";
import { skippedReport } from "../report/verdict.ts";
import type { Task } from "./event.ts";
import type { Lifetime } from "./lifetime.ts";
import { logProgress } from "./log.ts";
import { mergeShards } from "./shards.ts";

export type Start = Pick<Run, "given" | "secrets" | "warnings"> & { settings: Settings; lifetime: Lifetime };

const DEPENDABOT = "dependabot[bot]";
const LAG_CHECKS = 3;

function skip(reason: string): Outcome {
  return { report: skippedReport(reason) };
}

function startRun({ settings, lifetime, ...start }: Start): Run {
  const { GITHUB_REPOSITORY: repo = "", GITHUB_SERVER_URL: server, GITHUB_RUN_ID: runId } = process.env;
  const token = settings.githubToken;
  if (!token) throw new Error("github-token is empty. Leave it out to use the job's token.");
  const cwd = process.env.GITHUB_WORKSPACE || process.cwd();
  return {
    ...start,
    api: connect({ repo, token, endsAt: lifetime.endsAt, signal: lifetime.github }),
    cwd,
    post: !settings.dryRun && !settings.shard,
    signal: lifetime.review,
    onProgress: logProgress,
    runUrl: server && runId ? `${server}/${repo}/actions/runs/${runId}` : undefined,
    merge: settings.mode === "merge" ? (head, resolved) => mergeShards(head, resolved, cwd) : undefined,
  };
}

/** Just after a push the API can still name the commit that was replaced, whose review would pass for the new one's. */
async function currentPull(run: Run, number: number, replaced?: string): Promise<Pull> {
  for (let check = 1; ; check++) {
    const pull = await getPull(run.api, number);
    if (pull.head !== replaced) return pull;
    if (check > LAG_CHECKS)
      throw new Error("GitHub still names the commit from before this push as the head. Run again.");
    await run.api.pause(check * 1000);
  }
}

function whyKeyIsWithheld({ isFork, author }: Pull): string | undefined {
  const { GITHUB_EVENT_NAME: event, GITHUB_ACTOR: actor } = process.env;
  if (event === "issue_comment") return undefined;
  const start = "A maintainer can start a review by commenting /review, if the workflow also runs on issue_comment.";
  if (isFork && event !== "pull_request_target") {
    return `No model reviewed this change: GitHub withholds secrets from runs on a fork's pull request, so api-key is empty. ${start}`;
  }
  if (actor === DEPENDABOT || author === DEPENDABOT) {
    return `No model reviewed this change: GitHub withholds Actions secrets from Dependabot's runs, so api-key is empty. Set the key as a Dependabot secret too. ${start}`;
  }
  return undefined;
}

/** A required status is awaited on the queue's commit too. Every pull request in the queue has passed it. */
async function passQueue(run: Run, name: string, head: string | undefined): Promise<Outcome> {
  const { failOn } = resolveSettings(run.given, await readConfigFile(folderFiles(run.cwd)));
  const report = { ...skippedReport("A merge queue is not reviewed; its pull requests are."), head, failOn };
  return { report: run.post ? await publishStatus(run, name, report) : report };
}

export async function perform(task: Exclude<Task, { type: "skip" }>, start: Start): Promise<Outcome> {
  const { name, apiKey, mode, shard } = start.settings;
  if (mode === "merge" && shard) throw new Error('A merge is not a shard. Remove "shard" from the merge job.');
  const run = startRun(start);
  if (task.type === "queue") return passQueue(run, name, task.head);
  if (task.type === "audit") return auditRepository(run, name);

  const pull = await currentPull(run, task.number, task.type === "review" ? task.replaced : undefined);
  if (!pull.isOpen) return skip("The pull request is closed.");
  const pullRun = { ...run, pull, name, withheldKey: whyKeyIsWithheld(pull) };
  if (task.type === "review") {
    return pull.isDraft ? skip("The pull request is a draft. Mark it ready, or comment /review.") : reviewPull(pullRun);
  }
  if (pull.isFork && pullRun.withheldKey && !apiKey) {
    return skip("On a fork's pull request GitHub gives a thread's comment no secrets. Comment in the conversation.");
  }
  return runCommand(pullRun, task.trigger, task.command);
}
