import { renderSummary } from "../report/markdown.ts";
import { openFindings, type Report } from "../report/report.ts";
import { renderSarif } from "../report/sarif.ts";
import type { ReviewResult } from "../review/request.ts";
import { plural } from "../support/text.ts";
import { resultsToCarry } from "./alerts.ts";
import { type ScanRecord, type Track, uploadSarif } from "./code-scanning.ts";
import { GitHubError, isForbidden, statusOf } from "./failures.ts";
import { fileLinker } from "./pull.ts";
import { failed, type Published, type Run, withWarnings } from "./run.ts";
import { type AuditState, type TrackingIssue, writeTrackingIssue } from "./tracking-issue.ts";
import { isSecurity, withholdFromMemory, withholdFromReport } from "./withhold.ts";

/** One audit of the default branch, with what the last one left. */
export interface AuditRun extends Run {
  name: string;
  head: string;
  repoUrl: string;
  isPublic: boolean;
  track: Track;
  record: ScanRecord;
  issue: TrackingIssue | undefined;
}

const NOT_PERMITTED =
  'Nothing went to code scanning, which needs the permission "security-events: write" and, in a private repository, GitHub Code Security.';

async function toCodeScanning(run: AuditRun, { report }: ReviewResult): Promise<[Report, isUploaded: boolean]> {
  const { api, track, record, head } = run;
  const notPermitted = { ...report, notes: [...report.notes, NOT_PERMITTED] };
  if (!record.isPermitted) return [notPermitted, false];
  const log = renderSarif(report, { category: track.category, carried: resultsToCarry(record, report) });
  return uploadSarif(api, track, record, head, log).then(
    () => [report, true],
    (error) => [isForbidden(error) ? notPermitted : failed(run, error, report), false],
  );
}

/** Never throws: what could not be delivered comes back as a fault in the report. */
export async function publishAudit(run: AuditRun, result: ReviewResult): Promise<Published> {
  const { api, name, isPublic, issue, secrets } = run;
  let [report, isUploaded] = await toCodeScanning(run, result);
  let state: AuditState = { memory: result.memory, withheld: 0 };
  const remembered = result.memory.findings.filter(({ status }) => status === "open");

  if (isPublic) {
    const hidden = openFindings(report).filter(isSecurity);
    const withheld = remembered.filter((finding) => isSecurity(finding) && !finding.check).length;
    state = { memory: withholdFromMemory(result.memory), withheld };
    if (!isUploaded && hidden.length > 0) {
      // Remembering every file but these would point at them, so nothing of this run is remembered.
      state = { memory: issue?.memory && withholdFromMemory(issue.memory), withheld: issue?.withheld ?? 0 };
      const advice = 'Give the job "security-events: write" and run it again, or run "cline-review audit" on a clone.';
      report = failed(run, `${plural(hidden.length, "security finding")} could not be delivered. ${advice}`, report);
    }
  }

  // Under hygiene-only the report leaves out what a model found earlier.
  const isDone = report.verdict === "clean" && (report.model !== undefined || remembered.length === 0);
  const shown = withWarnings(run, isPublic ? withholdFromReport(report) : report);
  const options = { name, fileUrl: fileLinker(run.repoUrl, shown), moreUrl: run.runUrl };
  try {
    const reviewUrl = await writeTrackingIssue(api, name, { ...secrets.maskAll(state), isDone }, (maxBytes) =>
      renderSummary(shown, { ...options, maxBytes }),
    );
    return { ...result, report, reviewUrl };
  } catch (cause) {
    if (statusOf(cause) !== 410) {
      return {
        ...result,
        report: failed(run, new GitHubError("write the tracking issue", "issues: write", cause), report),
      };
    }
    run.warnings.add("Issues are switched off, so there is no tracking issue and every audit starts afresh.");
    return { ...result, report };
  }
}
