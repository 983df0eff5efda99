import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import * as core from "@actions/core";
import type { Settings } from "../config/settings.ts";
import { fileLinker } from "../github/pull.ts";
import { failed, type Outcome } from "../github/run.ts";
import { writeResultFiles } from "../report/files.ts";
import { renderSummary } from "../report/markdown.ts";
import { openFindings, type Report } from "../report/report.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { messageOf } from "../support/errors.ts";

export type Destination = Pick<Settings, "name" | "shard" | "outputDir">;

// Past 1 MiB the runner drops the summary whole.
const MAX_SUMMARY_BYTES = 1_000_000;

export function outputDirOf({ name, shard, outputDir }: Destination): string {
  if (outputDir) return resolve(process.env.GITHUB_WORKSPACE ?? "", outputDir);
  const folder = join(process.env.RUNNER_TEMP || tmpdir(), "cline-review", name);
  return shard ? join(folder, `shard-${shard.index}-of-${shard.total}`) : folder;
}

/** Writes the result files, the job summary and the outputs. Each is tried whatever became of the others. */
export async function writeOutputs(outcome: Outcome, destination: Destination, secrets: Secrets): Promise<Report> {
  const { journal = [], reviewUrl, repoUrl } = outcome;
  let { report } = outcome;
  async function attempt<T>(what: string, write: () => Promise<T>): Promise<T | undefined> {
    try {
      return await write();
    } catch (error) {
      report = failed({ secrets }, `Could not write ${what}: ${messageOf(error)}`, report);
      return undefined;
    }
  }

  const paths = await attempt("the result files", () => writeResultFiles(outputDirOf(destination), report, journal));
  if (process.env.GITHUB_STEP_SUMMARY) {
    const fileUrl = repoUrl ? fileLinker(repoUrl, report) : undefined;
    const options = { maxBytes: MAX_SUMMARY_BYTES, name: destination.name, fileUrl };
    await attempt("the job summary", () => core.summary.addRaw(renderSummary(report, options), true).write());
  }
  await attempt("the outputs", async () => {
    const open = openFindings(report);
    const outputs = {
      verdict: report.verdict,
      "findings-count": open.length,
      blockers: open.filter(({ severity }) => severity === "blocker").length,
      cost: report.usage.cost ?? "",
      "review-url": reviewUrl ?? "",
      "report-path": paths?.reportPath ?? "",
      "sarif-path": paths?.sarifPath ?? "",
    };
    for (const [name, value] of Object.entries(outputs)) core.setOutput(name, value);
  });
  return report;
}
