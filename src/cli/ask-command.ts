import { openLocalScope } from "../change/local-scope.ts";
import type { Scope } from "../change/scope.ts";
import { type Finding, openFindings } from "../report/report.ts";
import { oneLine, safeMarkdown } from "../report/safe-text.ts";
import { usageLine } from "../report/wording.ts";
import { ask } from "../review/ask.ts";
import { plural } from "../support/text.ts";
import { shapingFlags } from "./local-review.ts";
import type { Run } from "./run.ts";
import type { LastReview } from "./state-schema.ts";
import { penFor, print, printJson } from "./terminal.ts";
import { findWorkspace, requestFor, type Workspace } from "./workspace.ts";

/** A finding is named by its number in the terminal's view, by its id, or by its place. */
function findingNamedIn(question: string, findings: Finding[]): Finding | undefined {
  const [, number] = /(?:^#|\bfinding #?)(\d+)\b/i.exec(question) ?? [];
  const numbered = findings[Number(number ?? /#(\d+)\b/.exec(question)?.[1]) - 1];
  if (number && !numbered) {
    throw new Error(`There is no finding #${number}: the last review has ${plural(findings.length, "finding")}.`);
  }
  const words = question.split(/[\s,;?!()"'`]+/).map((word) => word.replace(/[.:]$/, ""));
  const isNamed = ({ id, path, line }: Finding): boolean =>
    words.some((word) => word === id || `/${path}:${line}`.endsWith(`/${word}`));
  return numbered ?? findings.find(isNamed);
}

/** The trees as they were reviewed, whatever has happened to the work tree since. */
async function withReviewedScope<T>(
  run: Run,
  workspace: Workspace,
  { pull, local }: LastReview,
  use: (scope: Scope) => Promise<T>,
): Promise<T> {
  if (pull) return (await import("./pull-command.ts")).withPullScope(run, pull, use);
  const gone = new Error("The code of the last review is no longer on record. Review again, then ask.");
  if (!local) throw gone;
  const scope = await openLocalScope(workspace, { ...local.selection, pinnedBase: local.base, pinnedHead: local.head });
  try {
    if (!(await scope.snapshot.restore(local.objects, [local.base, local.head]))) throw gone;
    return await use(scope);
  } finally {
    await scope.dispose();
  }
}

export async function askCommand(run: Run): Promise<number> {
  const { format } = run.flags;
  const text = run.operands.join(" ").trim();
  if (!text) throw new Error('The question is empty. Try: cline-review ask "Why is #1 a problem?"');
  if (format === "sarif") throw new Error("An answer has no findings to put in SARIF. Use --format json.");
  const workspace = await findWorkspace(run.cwd);
  if (!workspace.state) throw new Error("This folder is not in a git repository, so no review of it is on record.");
  const last = await workspace.state.lastReview();
  if (!last) throw new Error('No review is on record here. Run "cline-review" first, then ask about it.');
  const findings = openFindings(last.report);
  const question = { text, findings, about: findingNamedIn(text, findings) };

  run.progress.step(question.about ? `Asking about "${question.about.title}"` : "Asking about the last review");
  const result = await withReviewedScope(run, workspace, last, async (scope) => {
    const given = { ...shapingFlags(last.given), ...run.given };
    return run.secrets.maskAll(await ask(await requestFor({ ...run, given }, scope), question));
  });
  run.progress.stop();

  const rule = result.rule
    ? `\n\nTo teach the reviewer, add this line to a skill in .cline-review/skills/:\n\n    ${oneLine(result.rule)}`
    : "";
  if (format === "json") await printJson(result);
  else if (format === "markdown") await print(safeMarkdown(result.answer + rule));
  else await print((await penFor(process.stdout)).paragraph(result.answer + rule));
  run.progress.say(usageLine(result));
  return 0;
}
