import { readFile } from "node:fs/promises";
import * as z from "zod";
import type { Settings } from "../config/settings.ts";
import { type FileOutcome, openFindings, type Problem, type Report, type Usage } from "../report/report.ts";
import { reportSchema } from "../report/schema.ts";
import { verdictOf } from "../report/verdict.ts";
import { messageOf } from "../support/errors.ts";
import { decode } from "../support/text.ts";
import { distinctProblems } from "./conclude.ts";
import { IN_ANOTHER_SHARD } from "./coverage.ts";
import { emptyMemory, type Memory, type Remembered } from "./memory.ts";
import { parseMemory } from "./memory-schema.ts";
import type { ReviewResult } from "./request.ts";
import { restate } from "./restate.ts";
import { wasRaised, withoutDuplicates } from "./select.ts";

export async function readReport(path: string): Promise<Report> {
  try {
    return reportSchema.parse(JSON.parse(decode(await readFile(path))));
  } catch (error) {
    const cause = error instanceof z.ZodError ? "it is not a version 1 report" : messageOf(error);
    throw new Error(`${path} could not be read: ${cause}. Give the report.json that a shard wrote.`);
  }
}

interface Shard {
  report: Report;
  memory: Memory;
}

/** The reports of one run, in order, and what is wrong with the set. */
function gather(reports: Report[]): { shards: Shard[]; faults: string[] } {
  const first = reports.find(({ shard }) => shard);
  const faults = reports
    .filter(({ shard }) => !shard)
    .map(({ problems }) => problems[0]?.message ?? 'A report is not from a shard. Run each with "shard: K/N".');
  if (!first?.shard) throw new Error(faults[0] ?? "There are no reports to merge. Give the report.json of each shard.");
  const { total } = first.shard;
  const ofThisRun = reports.filter(
    ({ shard, base, head }) => shard?.total === total && base === first.base && head === first.head,
  );
  if (ofThisRun.length < reports.filter(({ shard }) => shard).length)
    faults.push("The reports are of different changes or shard counts. Run all shards again.");

  const shards: Shard[] = [];
  const missing: number[] = [];
  for (let index = 1; index <= total; index++) {
    const report = ofThisRun.findLast(({ shard }) => shard?.index === index);
    const memory = parseMemory(report?.shard?.memory);
    if (report && memory) shards.push({ report, memory });
    else missing.push(index);
  }
  if (missing.length > 0)
    faults.push(`No report came from shard ${missing.join(", ")} of ${total}. Run what is missing, then merge again.`);
  return { shards, faults };
}

/** Each file's outcome and fingerprint, from the shard that had it. */
function mergeFiles(shards: Shard[]): { files: FileOutcome[]; fingerprints: Memory["files"] } {
  const entries = new Map<string, { outcome: FileOutcome; fingerprint?: string }>();
  for (const { report, memory } of shards) {
    const fingerprints = new Map(memory.files);
    for (const outcome of report.files) {
      const isOwn = outcome.reason !== IN_ANOTHER_SHARD;
      const held = entries.get(outcome.path)?.outcome;
      if (held && (!isOwn || held.status !== "unreviewed")) continue;
      const missing: FileOutcome = { path: outcome.path, status: "unreviewed", reason: "its shard is missing" };
      entries.set(outcome.path, { outcome: isOwn ? outcome : missing, fingerprint: fingerprints.get(outcome.path) });
    }
  }
  return {
    files: [...entries.values()].map(({ outcome }) => outcome),
    fingerprints: [...entries].flatMap(([path, { fingerprint }]): Memory["files"] =>
      fingerprint ? [[path, fingerprint]] : [],
    ),
  };
}

/** Every shard knows the earlier findings. The first one judged them again, so its word counts. */
function mergeFindings(shards: Shard[]): Remembered[] {
  const byId = Map.groupBy(
    shards.flatMap(({ memory }) => memory.findings),
    ({ id }) => id,
  );
  const all = [...byId.values()].flatMap((versions) => versions.slice(0, 1));
  const isFresh = ({ repeated, check }: Remembered): boolean => !repeated && !check;
  const settled = all.filter((finding) => !isFresh(finding));
  return [...settled, ...withoutDuplicates(all.filter(isFresh)).filter((finding) => !wasRaised(finding, settled))];
}

function addUsage(a: Usage, b: Usage): Usage {
  return {
    calls: a.calls + b.calls,
    inputTokens: a.inputTokens + b.inputTokens,
    cachedTokens: a.cachedTokens + b.cachedTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    cost: a.cost === null || b.cost === null ? null : a.cost + b.cost,
  };
}

export function mergeReports(given: Report[], settings: Settings): ReviewResult {
  const { shards, faults } = gather(given);
  const reports = shards.map(({ report }) => report);
  const [first] = reports;
  if (!first) throw new Error(faults.join(" "));

  const problems = distinctProblems([
    ...faults.map((message): Problem => ({ kind: "fault", message })),
    ...reports.flatMap((report) => report.problems),
  ]);
  const { files, fingerprints } = mergeFiles(shards);
  const findings = mergeFindings(shards);
  // Each shard has left out what was too minor for it. The merge adds no filter of its own.
  const lists = restate(
    { findings },
    { ...settings, minSeverity: "nit" },
    reports.flatMap(openFindings).filter(({ unverified }) => unverified),
  );
  const { summary } =
    reports.find((report) => report.summary && report.findings.some(({ check, repeated }) => !check && !repeated)) ??
    first;
  const memory: Memory = {
    ...emptyMemory(),
    key: shards[0]?.memory.key ?? "",
    head: problems.length === 0 ? shards[0]?.memory.head : undefined,
    summary,
    files: fingerprints,
    pending: files.filter(({ status }) => status === "unreviewed").map(({ path }) => path),
    parts: shards.flatMap((shard) => shard.memory.parts),
    findings,
  };
  const report: Report = {
    ...first,
    ...lists,
    verdict: files.length === 0 && problems.length === 0 ? first.verdict : verdictOf({ ...lists, files, problems }),
    summary,
    files,
    usage: reports.map(({ usage }) => usage).reduce(addUsage),
    problems,
    notes: [...new Set(reports.flatMap(({ notes }) => notes))],
    failOn: settings.failOn === "never" ? first.failOn : settings.failOn,
    shard: undefined,
  };
  return { report, memory, journal: [] };
}
