import { commitFiles } from "../change/rule-files.ts";
import type { Scope } from "../change/scope.ts";
import { Sources } from "../change/sources.ts";
import type { Settings } from "../config/settings.ts";
import { quoteOf } from "../review/ground.ts";
import { dismiss, emptyMemory, type Memory, type Remembered } from "../review/memory.ts";
import type { ReviewResult } from "../review/request.ts";
import { review } from "../review/review.ts";
import { remember } from "../review/track.ts";
import { findingOf, idOf } from "./alerts.ts";
import { type AuditRun, publishAudit } from "./audit-publish.ts";
import { readScanRecord } from "./code-scanning.ts";
import { applyDismissCommands } from "./dismissals.ts";
import { explain, isForbidden, statusOf } from "./failures.ts";
import { branchTip, repoUrlOf } from "./pull.ts";
import { workTreeAt } from "./pull-scope.ts";
import { mergeStored, withMemory } from "./reconcile.ts";
import { type Outcome, type Run, settingsOf } from "./run.ts";
import { onScratchRepo } from "./scratch-repo.ts";
import { seal } from "./seal.ts";
import { findTrackingIssue, readIssueComments } from "./tracking-issue.ts";
import { isSecurity, withholdFromJournal } from "./withhold.ts";

async function startAudit(run: Run, name: string): Promise<AuditRun> {
  const { api } = run;
  const { data } = await api.octokit.rest.repos.get(api.repo).catch(explain("read the repository", "contents: read"));
  const track = { ref: `refs/heads/${data.default_branch}`, category: name };
  const { GITHUB_REF, GITHUB_SHA } = process.env;
  const [head, record, issue] = await Promise.all([
    // The run's own commit where it can be, so that all its shards agree.
    (GITHUB_REF === track.ref && GITHUB_SHA) || branchTip(api, data.default_branch),
    readScanRecord(api, track),
    findTrackingIssue(api, name).catch((error) =>
      // Without issues there is no memory, but the audit can still be done.
      isForbidden(error) || statusOf(error) === 410
        ? undefined
        : explain("look for the tracking issue", "issues: write")(error),
    ),
  ]);
  if (!head) throw new Error(`The default branch ${data.default_branch} has no commit to audit.`);
  return { ...run, name, head, repoUrl: repoUrlOf(api, data.html_url), isPublic: !data.private, track, record, issue };
}

function auditScope({ api, cwd, signal, head, repoUrl, track, record }: AuditRun): Promise<Scope> {
  const remote = { url: `${repoUrl}.git`, token: api.token, refs: [track.ref] };
  return onScratchRepo(cwd, async (scratch) => {
    await scratch.fetch([head], remote, signal);
    // Alerts are followed from the code that they were raised on. After a forced push that may be gone: see recall.
    if (record.commit && record.results.length > 0) {
      await scratch.fetch([record.commit], { ...remote, refs: [] }, signal).catch(() => {});
    }
    return {
      kind: "audit",
      git: scratch.git,
      base: await scratch.git.emptyTree(),
      head,
      paths: [],
      intent: { commits: [] },
      ruleFiles: commitFiles(scratch.git, head),
      history: scratch.isShallow ? undefined : head,
      workTree: await workTreeAt(scratch, head, remote, signal),
      dispose: () => scratch.dispose(),
    };
  });
}

/** The issue's memory, with the findings that only code scanning holds. */
async function recall({ issue, record, secrets }: AuditRun, scope: Scope): Promise<Memory> {
  const memory = issue?.memory ?? emptyMemory();
  const known = new Set(memory.findings.map(({ id }) => id));
  const lost = record.results.flatMap((result) => findingOf(result) ?? []).filter(({ id }) => !known.has(id));
  const sources = new Sources({ ...scope, head: record.commit ?? scope.head }, secrets);
  const restored = await Promise.all(
    lost.map(async (finding): Promise<Remembered> => {
      const lines = await sources.lines(finding.path);
      if (!lines) return { ...finding, status: "open", digests: [], stale: true };
      return remember({ sources }, { ...finding, quote: quoteOf(lines, finding.line, finding.endLine) });
    }),
  );
  const findings = [...memory.findings, ...restored];
  // If code scanning has lost any, no file can be taken for clean.
  const isWhole = restored.filter(isSecurity).length >= (issue?.withheld ?? 0);
  return isWhole ? { ...memory, findings } : { ...emptyMemory(), findings };
}

async function examine(run: AuditRun): Promise<{ settings: Settings; result: ReviewResult }> {
  const { api, issue, name, record, secrets, signal, onProgress } = run;
  const comments = issue ? await readIssueComments(api, issue, name) : [];
  const withDismissals = (memory: Memory): Promise<Memory> =>
    applyDismissCommands(run, dismiss(memory, [...record.dismissed].map(idOf)), comments);
  const scope = await auditScope(run);
  try {
    const settings = await settingsOf(run, scope);
    const memory = await withDismissals(await recall(run, scope));
    const result = await (run.merge?.(run.head, settings) ??
      review({ scope, settings, secrets, memory, signal, onProgress }));
    if (settings.shard) return { settings, result };
    return {
      settings,
      result: withMemory(result, await withDismissals(mergeStored(result, memory, memory)), settings),
    };
  } finally {
    await scope.dispose();
  }
}

/** Audits the default branch. What comes back for a public repository spells out no security finding. */
export async function auditRepository(start: Run, name: string): Promise<Outcome> {
  const run = await startAudit(start, name);
  const { settings, result } = await examine(run);
  const isCurrent = result.report.head === run.head;
  const { report, reviewUrl } =
    run.post && isCurrent ? await publishAudit(run, result) : { ...result, reviewUrl: undefined };
  const { journal, memory } = result;
  const shown = run.isPublic && {
    report: seal(report, memory, settings.apiKey),
    journal: withholdFromJournal(journal),
  };
  return { report, journal, reviewUrl, repoUrl: run.repoUrl, ...shown };
}
