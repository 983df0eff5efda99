import { glob } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Settings } from "../config/settings.ts";
import { unseal } from "../github/seal.ts";
import type { Report } from "../report/report.ts";
import { withFault } from "../report/verdict.ts";
import { mergeReports, readReport } from "../review/merge.ts";
import type { ReviewResult } from "../review/request.ts";
import { messageOf } from "../support/errors.ts";
import { outputDirOf } from "./outputs.ts";

async function findReports(settings: Settings, workspace: string): Promise<string[]> {
  const outputDir = outputDirOf(settings);
  const [patterns, cwd] = settings.reports.length > 0 ? [settings.reports, workspace] : [["**/report.json"], outputDir];
  const paths = (await Array.fromAsync(glob(patterns, { cwd }))).map((path) => resolve(cwd, path));
  // An earlier merge left its own result there.
  const shards = [...new Set(paths)].filter((path) => path !== join(outputDir, "report.json")).sort();
  if (shards.length > 0) return shards;
  throw new Error(
    `No shard's report matches ${patterns.join(", ")} in ${cwd}. Download each shard's files into a folder of its own there.`,
  );
}

/** Joins what the shards found. A report that cannot be used makes the result incomplete and loses none of the others. */
export async function mergeShards(head: string, settings: Settings, workspace: string): Promise<ReviewResult> {
  const reports: Report[] = [];
  const faults: string[] = [];
  for (const path of await findReports(settings, workspace)) {
    try {
      reports.push(unseal(await readReport(path), settings.apiKey));
    } catch (error) {
      faults.push(messageOf(error));
    }
  }
  if (reports.length === 0) throw new Error(faults.join(" "));

  const other = reports.find((report) => report.shard && report.head !== head);
  if (other) {
    faults.push(
      `A shard reviewed ${other.head?.slice(0, 7)}, but the head is ${head.slice(0, 7)}. Run all shards again.`,
    );
  }
  // The first report says which commit the merge is of.
  const currentFirst = reports.toSorted((a, b) => Number(b.head === head) - Number(a.head === head));
  const result = mergeReports(currentFirst, settings);
  return { ...result, report: faults.reduce((report, fault) => withFault(fault, report), result.report) };
}
