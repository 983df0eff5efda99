import * as core from "@actions/core";
import { WITHHELD_ID } from "../github/withhold.ts";
import { openFindings, type Report } from "../report/report.ts";
import { oneLine, plainText } from "../report/safe-text.ts";
import { exitCodeOf } from "../report/verdict.ts";
import { coverageLine, headline, usageLine } from "../report/wording.ts";
import type { Progress } from "../review/request.ts";
import { plural } from "../support/text.ts";

const ANNOTATE = { blocker: core.error, warning: core.warning, nit: core.notice };

/** Counts only: in a public repository, what the model looks at or finds could give a weakness away. */
export function logProgress(progress: Progress): void {
  if (progress.type === "planned") {
    const { files, partitions, unchanged } = progress;
    core.info(`${plural(files, "file")} to review in ${plural(partitions, "partition")}; ${unchanged} unchanged.`);
  } else if (progress.type === "partition" && ["done", "failed"].includes(progress.state)) {
    core.info(`A partition of ${plural(progress.paths.length, "file")}: ${progress.state}.`);
  }
}

/** The runner shows ten annotations of a level, so what went wrong comes before the findings. */
export function logReport(report: Report, warnings: string[], name: string, wasPosted: boolean): void {
  const titled = { title: name };
  const exitCode = exitCodeOf(report);
  for (const { kind, message } of report.problems) {
    (kind === "fault" || exitCode === 2 ? core.error : core.warning)(plainText(message), titled);
  }
  for (const warning of warnings) core.warning(plainText(warning), titled);
  if (report.verdict === "skipped" && report.problems.length === 0) {
    core.notice(plainText(report.summary), titled);
    return;
  }
  if (exitCode === 1) core.error(plainText(`${headline(report)} (fail-on: ${report.failOn})`), titled);

  // A comment's job belongs to the default branch, whose lines are not the pull request's.
  const isOnHead = process.env.GITHUB_EVENT_NAME !== "issue_comment";
  for (const finding of openFindings(report).filter(({ id }) => id !== WITHHELD_ID)) {
    const { path, line, endLine, side, severity } = finding;
    const title = oneLine(plainText(finding.title));
    core.info(plainText(`${severity}: ${oneLine(path)}:${line} ${title}`));
    // Beside its own comment, an annotation would say the same thing twice.
    if (wasPosted || !isOnHead || finding.unverified || !report.findings.includes(finding)) continue;
    // An annotation counts lines in the head, which has none for removed code.
    const place = side === "RIGHT" ? { startLine: line, endLine } : {};
    ANNOTATE[severity](plainText(`${finding.message}\n\n${finding.fix}`), { title, file: plainText(path), ...place });
  }
  for (const line of [headline(report), coverageLine(report), usageLine(report)]) if (line) core.info(plainText(line));
}
