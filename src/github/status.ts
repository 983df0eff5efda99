import type { Report } from "../report/report.ts";
import { oneLine } from "../report/safe-text.ts";
import { exitCodeOf } from "../report/verdict.ts";
import { headline } from "../report/wording.ts";
import { messageOf } from "../support/errors.ts";
import { truncate } from "../support/text.ts";
import { explain, isForbidden, writeOnce } from "./failures.ts";
import { failed, type Run } from "./run.ts";

const STATES = ["success", "failure", "error"] as const;

/** The gate that a later `/review` or `/dismiss` can turn green, as it cannot a finished job. */
export async function publishStatus(run: Run, name: string, report: Report, url = run.runUrl): Promise<Report> {
  const { head: sha } = report;
  if (report.failOn === "never" || !sha) return report;
  const { repos } = run.api.octokit.rest;
  // GitHub refuses a description with a character of four bytes.
  const description = truncate(oneLine(headline(report)).replace(/[\u{10000}-\u{10FFFF}]/gu, ""), 140);
  const status = { context: name, state: STATES[exitCodeOf(report)], description };
  try {
    await writeOnce<unknown>(
      run.api,
      () => repos.createCommitStatus({ ...run.api.repo, sha, ...status, target_url: url }),
      async () => {
        const { data } = await repos.listCommitStatusesForRef({ ...run.api.repo, ref: sha, per_page: 100 });
        const latest = data.find(({ context }) => context === name);
        return latest?.state === status.state && latest.description === description ? latest : undefined;
      },
    ).catch(explain("set the commit status", "statuses: write"));
    return report;
  } catch (error) {
    if (!isForbidden(error)) return failed(run, error, report);
    // Without the permission the job's own result is the gate.
    if (!run.withheldKey) run.warnings.add(messageOf(error));
    return report;
  }
}
