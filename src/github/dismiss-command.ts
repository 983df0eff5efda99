import { diffTrees } from "../change/diff.ts";
import { openFindings, type Report } from "../report/report.ts";
import { inlineCode } from "../report/safe-text.ts";
import { skippedReport, verdictOf } from "../report/verdict.ts";
import type { Memory } from "../review/memory.ts";
import { restate } from "../review/restate.ts";
import { messageOf } from "../support/errors.ts";
import { answer, type Errand, findingIdInThread } from "./answer.ts";
import type { Command } from "./commands.ts";
import { type Conversation, readConversation } from "./conversation.ts";
import { applyDismissals, isNamedBy } from "./dismissals.ts";
import { findReply, reply } from "./replies.ts";
import { publishStatus } from "./status.ts";
import { editReview, summaryBody } from "./summary.ts";

// Fewer words than this ("by design", "false positive, thanks") teach nothing.
const MIN_EXPLANATION_WORDS = 5;
const MAX_LISTED = 20;

/** The last run's report as it stands now: about the same commit, and no more complete than it was. */
async function restated(
  { scope, settings }: Errand,
  memory: Memory,
  outcome: NonNullable<Conversation["outcome"]>,
): Promise<Report> {
  const paths =
    outcome.head === scope.head
      ? (await diffTrees(scope.git, scope.base, scope.head)).map(({ path }) => path)
      : memory.files.map(([path]) => path);
  const pending = new Set(memory.pending);
  const files: Report["files"] = [...pending.union(new Set(paths))].map((path) => ({
    path,
    status: pending.has(path) ? "unreviewed" : "unchanged",
  }));
  const { failOn } = settings;
  const report = { ...skippedReport(memory.summary), ...outcome, ...restate(memory, settings), files, failOn };
  return { ...report, verdict: verdictOf(report) };
}

function howToName(report: Report): string {
  const open = openFindings(report).slice(0, MAX_LISTED);
  if (open.length === 0) return "No finding is open.";
  const lines = open.map(({ id, path, line }) => `- \`/dismiss ${id}\` for ${inlineCode(`${path}:${line}`)}`);
  return `That names no open finding. Reply \`/dismiss\` in a finding's thread, or give its id:\n\n${lines.join("\n")}`;
}

/** Brings the summary and the commit status up to date with the dismissals. The model only drafts the offered line. */
export async function dismissCommand(errand: Errand, command: Command & { name: "dismiss" }): Promise<Report> {
  const { run, trigger, settings } = errand;
  // Read again just before writing, as a review may have finished during the fetch.
  const conversation = await readConversation(run.api, run.pull.number, run.name);
  const { summary, outcome, threads } = conversation;
  if (!summary || !conversation.memory || !outcome) {
    const advice = "There is no stored review to update. Comment `/review` to start one; dismissals are kept.";
    if (command.typed && (trigger.threadId || !conversation.hasOtherReviewer)) await reply(run, trigger, advice);
    return skippedReport(advice);
  }

  const memory = await applyDismissals(run, run.pull.number, conversation.memory, conversation);
  const ids = trigger.threadId ? [findingIdInThread(errand) ?? ""] : command.ids;
  const named = memory.findings.filter(({ id, status }) => status === "dismissed" && isNamedBy(ids, id));
  let report = await restated(errand, memory, outcome);
  const [first] = named;
  if (!first) {
    const advice = trigger.threadId ? "This finding is no longer open." : howToName(report);
    const mayBeAnothers = !trigger.threadId && conversation.hasOtherReviewer && ids.length > 0;
    if (command.typed && !mayBeAnothers) await reply(run, trigger, advice);
    return skippedReport("The comment dismissed no open finding.");
  }

  if (run.post) {
    await editReview(run, summary, summaryBody(run, { report, memory, threads }));
    report = await publishStatus(run, run.name, report, summary.url);
  }
  const explains = command.reason.split(/\s+/).length >= MIN_EXPLANATION_WORDS && !settings.hygieneOnly;
  const lesson =
    explains && !findReply(conversation, trigger)
      ? await answer(errand, command.reason, first.id).catch((error) => void run.warnings.add(messageOf(error)))
      : undefined;
  const done = `Dismissed. ${named.length > 1 ? "These findings" : "This finding"} will not be raised again.`;
  if (command.typed || lesson?.offer) await reply(run, trigger, [done, lesson?.offer].filter(Boolean).join("\n\n"));
  return { ...report, usage: lesson?.usage ?? report.usage };
}
