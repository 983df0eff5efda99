import { gzipSync } from "node:zlib";
import type { Log, Result } from "sarif";
import { decode } from "../support/text.ts";
import type { Api } from "./api.ts";
import { explain, ifMissing, isForbidden, writeOnce } from "./failures.ts";

/** One reviewer's alerts on one branch. */
export interface Track {
  ref: string;
  category: string;
}

/** What code scanning holds from the last audit. */
export interface ScanRecord {
  isPermitted: boolean;
  analysisId?: number;
  commit?: string;
  results: Result[];
  /** The results whose alerts someone dismissed. */
  dismissed: Set<Result>;
}

const TOOL = "cline-review";
const PERMISSION = "security-events: write";
const POLL_MILLISECONDS = [0, 500, 1000, 2000, 4000, ...Array<number>(12).fill(5000)];

async function latestAnalysis(
  { octokit, repo }: Api,
  track: Track,
): Promise<{ id: number; commit_sha: string } | undefined> {
  const query = { ...repo, ref: track.ref, tool_name: TOOL, per_page: 100 };
  for await (const { data } of octokit.paginate.iterator(octokit.rest.codeScanning.listRecentAnalyses, query)) {
    const latest = data.find(({ category, error }) => category?.replace(/\/$/, "") === track.category && !error);
    if (latest) return latest;
  }
  return undefined;
}

async function fetchRecord(api: Api, track: Track): Promise<ScanRecord> {
  const { octokit, repo } = api;
  const analysis = await latestAnalysis(api, track).catch(ifMissing);
  if (!analysis) return { isPermitted: true, results: [], dismissed: new Set() };
  const { getAnalysis, listAlertsForRepo } = octokit.rest.codeScanning;
  const [reply, alerts] = await Promise.all([
    getAnalysis({ ...repo, analysis_id: analysis.id, headers: { accept: "application/sarif+json" } }),
    octokit.paginate(listAlertsForRepo, {
      ...repo,
      ref: track.ref,
      tool_name: TOOL,
      state: "dismissed",
      per_page: 100,
    }),
  ]);
  // Whether Octokit parses the reply depends on the content type that the server names.
  const data: unknown = reply.data instanceof ArrayBuffer ? decode(new Uint8Array(reply.data)) : reply.data;
  const log: Log = typeof data === "string" ? JSON.parse(data) : data;
  const results = log.runs.flatMap((run) => run.results ?? []);
  const numbers = new Set(alerts.map(({ number }) => number));
  const dismissed = new Set(results.filter(({ properties }) => numbers.has(properties?.["github/alertNumber"])));
  return { isPermitted: true, analysisId: analysis.id, commit: analysis.commit_sha, results, dismissed };
}

/** Fails if the record is there and cannot be read, as an upload made without it could close alerts falsely. */
export function readScanRecord(api: Api, track: Track): Promise<ScanRecord> {
  return fetchRecord(api, track).catch((error) => {
    if (isForbidden(error)) return { isPermitted: false, results: [], dismissed: new Set<Result>() };
    return explain("read the last audit from code scanning", PERMISSION)(error);
  });
}

/** GitHub's 202 only means queued. */
async function awaitProcessing({ octokit, repo, pause }: Api, sarif_id: string): Promise<void> {
  for (const milliseconds of POLL_MILLISECONDS) {
    await pause(milliseconds);
    const { data } = (await octokit.rest.codeScanning.getSarif({ ...repo, sarif_id }).catch(ifMissing)) ?? {};
    if (data?.processing_status === "complete") return;
    if (data?.processing_status === "failed") throw new Error(data.errors?.join(" ") || "GitHub rejected the results");
  }
  throw new Error("GitHub has not processed the results after a minute");
}

export async function uploadSarif(api: Api, track: Track, before: ScanRecord, commit: string, log: Log): Promise<void> {
  // GitHub takes no alert from a run that calls itself unsuccessful, as an incomplete audit's does.
  const runs = log.runs.map(({ invocations: _invocations, ...run }) => run);
  const upload = {
    ...api.repo,
    ref: track.ref,
    commit_sha: commit,
    sarif: gzipSync(JSON.stringify({ ...log, runs })).toString("base64"),
  };
  await writeOnce<{ id?: string }>(
    api,
    async () => (await api.octokit.rest.codeScanning.uploadSarif(upload)).data,
    async () => {
      const latest = await latestAnalysis(api, track).catch(ifMissing);
      return latest?.commit_sha === commit && latest.id !== before.analysisId ? {} : undefined;
    },
  )
    .then(({ id }) => (id ? awaitProcessing(api, id) : undefined))
    .catch(explain("upload to code scanning", PERMISSION));
}
