import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { folderFiles } from "../change/rule-files.ts";
import { readConfigFile } from "../config/config-file.ts";
import { resolveSettings } from "../config/resolve.ts";
import { mergeReports, readReport } from "../review/merge.ts";
import { deliver } from "./deliver.ts";
import type { Run } from "./run.ts";
import { findWorkspace } from "./workspace.ts";

/** A shard's --output-dir stands for the report in it. */
function reportPath(path: string): string {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(path, "report.json") : path;
}

export async function mergeCommand(run: Run): Promise<number> {
  const { root = run.cwd } = await findWorkspace(run.cwd);
  const file = await readConfigFile(folderFiles(root));
  const reports = await Promise.all(run.operands.map((path) => readReport(reportPath(resolve(run.cwd, path)))));
  return deliver(run, mergeReports(reports, resolveSettings(run.given, file)));
}
