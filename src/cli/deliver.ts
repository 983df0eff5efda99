import { resolve } from "node:path";
import type { Report } from "../report/report.ts";
import { exitCodeOf, withFault } from "../report/verdict.ts";
import { messageOf } from "../support/errors.ts";
import type { Flags, Format } from "./arguments.ts";
import { reportView, type ViewOptions } from "./report-view.ts";
import type { Run } from "./run.ts";
import { complain, penFor, print, printJson } from "./terminal.ts";

interface Delivery extends ViewOptions {
  report: Report;
  journal?: object[];
  /** Takes the report's place under --format text. */
  text?: string;
}

async function writeFiles(dir: string, report: Report, journal: object[] = []): Promise<void> {
  const { writeResultFiles } = await import("../report/files.ts");
  await writeResultFiles(dir, report, journal);
}

async function printReport(format: Format, delivery: Delivery): Promise<void> {
  const { report } = delivery;
  if (format === "json") return printJson(report);
  if (format === "sarif") return printJson((await import("../report/sarif.ts")).renderSarif(report));
  if (format === "markdown") return print((await import("../report/markdown.ts")).renderSummary(report));
  return print(delivery.text ?? (await reportView(await penFor(process.stdout), report, delivery)));
}

/** Writes the result files, prints the report and then its problems, and gives the exit code. */
export async function deliver(run: Run, delivery: Delivery): Promise<number> {
  run.progress.stop();
  let { report } = delivery;
  const { outputDir } = run.settings;
  if (outputDir) {
    await writeFiles(resolve(run.cwd, outputDir), report, delivery.journal).catch((error) => {
      report = withFault(messageOf(error), report);
    });
  }
  await printReport(run.flags.format ?? "text", { ...delivery, report });
  for (const message of new Set(report.problems.map((problem) => problem.message))) complain(message);
  return exitCodeOf(report);
}

/** For a failure that left no report. A program still gets one, and no earlier run's files pass for this one's. */
export async function deliverFailure(message: string, format: Format, flags: Flags = {}): Promise<number> {
  const report = withFault(message);
  await Promise.allSettled([
    typeof flags.outputDir === "string" && writeFiles(resolve(flags.cwd ?? ".", flags.outputDir), report),
    format !== "text" && printReport(format, { report }),
  ]);
  complain(message);
  return exitCodeOf(report);
}
