import { mkdir, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { messageOf } from "../support/errors.ts";
import { renderSummary } from "./markdown.ts";
import type { Report } from "./report.ts";
import { renderSarif } from "./sarif.ts";

const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

export async function writeResultFiles(
  dir: string,
  report: Report,
  journal: object[],
): Promise<{ reportPath: string; sarifPath: string }> {
  const [reportPath, sarifPath] = [resolve(dir, "report.json"), resolve(dir, "report.sarif")];
  try {
    await mkdir(dir, { recursive: true });
    // The report first: the other files can be rebuilt from it.
    await writeFile(reportPath, json(report));
    await writeFile(resolve(dir, "summary.md"), `${renderSummary(report)}\n`);
    await writeFile(sarifPath, json(renderSarif(report)));
    await writeFile(resolve(dir, "journal.jsonl"), journal.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
  } catch (cause) {
    const advice = "Set output-dir to a folder that is writable and has room.";
    throw new Error(`Could not write the result files to ${dir}: ${messageOf(cause)}. ${advice}`, { cause });
  }
  return { reportPath, sarifPath };
}
