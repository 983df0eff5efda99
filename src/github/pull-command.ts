import type { Report } from "../report/report.ts";
import { safeMarkdown } from "../report/safe-text.ts";
import { skippedReport } from "../report/verdict.ts";
import { messageOf } from "../support/errors.ts";
import { answer, type Errand } from "./answer.ts";
import type { Command } from "./commands.ts";
import { readConversation } from "./conversation.ts";
import { dismissCommand } from "./dismiss-command.ts";
import { canWrite } from "./people.ts";
import { reviewPull } from "./pull-review.ts";
import { pullScope } from "./pull-scope.ts";
import { acknowledge, findReply, reply, type Trigger, threadOf } from "./replies.ts";
import { type Outcome, settingsOf } from "./run.ts";
import type { PullRun } from "./summary.ts";

async function askCommand(errand: Errand, question: string): Promise<Report> {
  const { run, trigger, conversation } = errand;
  if (findReply(conversation, trigger)) return skippedReport("This question has been answered.");
  if (!question) {
    await reply(run, trigger, "Put a question after the command, as in `/ask who calls this function?`");
    return skippedReport("The comment asks no question.");
  }
  const { markdown, offer, usage } = await answer(errand, question);
  const report = { ...skippedReport("Answered a question. Nothing was reviewed."), usage };
  // The answer is paid for, so the job summary gets it if the pull request cannot.
  await reply(run, trigger, [markdown, offer].filter(Boolean).join("\n\n")).catch((error) => {
    throw new Error(`${messageOf(error)} The answer was: ${markdown}`);
  });
  return run.post ? report : { ...report, summary: markdown };
}

async function obey(run: PullRun, trigger: Trigger, command: Command): Promise<Outcome> {
  if (command.name === "review") {
    await acknowledge(run, trigger);
    const outcome = await reviewPull(command.full ? { ...run, given: { ...run.given, fullReview: true } } : run);
    // A comment's job is not shown on the pull request, so its author would wait in vain.
    if (run.post && !outcome.reviewUrl) {
      const reasons = [...outcome.report.problems.map(({ message }) => message), ...run.warnings];
      await explainFailure(run, trigger, reasons.join(" "));
    }
    return outcome;
  }
  const conversation = await readConversation(run.api, run.pull.number, run.name);
  if (trigger.threadId && !threadOf(conversation, trigger)) {
    return { report: skippedReport("The comment is not in a thread of this reviewer.") };
  }
  if (command.name === "ask") await acknowledge(run, trigger);
  const scope = await pullScope(run, run.pull);
  try {
    const errand = { run, trigger, conversation, scope, settings: await settingsOf(run, scope) };
    const work = command.name === "ask" ? askCommand(errand, command.question) : dismissCommand(errand, command);
    return { report: await work, reviewUrl: conversation.summary?.url, repoUrl: run.pull.repoUrl };
  } finally {
    await scope.dispose();
  }
}

async function explainFailure(run: PullRun, trigger: Trigger, reason: string): Promise<void> {
  const link = run.runUrl ? `\n\nSee the [job summary](${run.runUrl}).` : "";
  await reply(run, trigger, `That did not work. ${safeMarkdown(run.secrets.mask(reason))}${link}`, false).catch(
    (error) => run.warnings.add(messageOf(error)),
  );
}

/** Acts on a comment, for people with write permission only. */
export async function runCommand(run: PullRun, trigger: Trigger, command: Command): Promise<Outcome> {
  if (!(await canWrite(run.api, trigger.author))) {
    return { report: skippedReport(`Commands need write permission, which ${trigger.author} does not have.`) };
  }
  return obey(run, trigger, command).catch(async (error) => {
    if (command.name !== "dismiss" || command.typed) await explainFailure(run, trigger, messageOf(error));
    throw error;
  });
}
