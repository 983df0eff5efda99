import { join } from "node:path";
import { Command } from "commander";
import { z } from "zod";
import { previewPlan } from "../src/review/preview.ts";
import { estimateTokens } from "../src/support/text.ts";
import { readJsonLines } from "./manifest.ts";
import { median } from "./measure.ts";
import { runScript } from "./process.ts";
import { withRequest } from "./request.ts";
import { markdownTable, number } from "./table.ts";
import { positive } from "./timing.ts";

const rangeSchema = z.object({ path: z.string(), start_line: z.number(), end_line: z.number() });
const caseSchema = z.object({
  id: z.string(),
  repo: z.string(),
  base: z.string(),
  head: z.string(),
  evidence: z.array(rangeSchema).default([]),
});

interface Result {
  id: string;
  shown: number;
  ranges: number;
  tokens: number;
}

/** The head's lines that a task shows, as PATH:LINE. */
function linesShown(task: string): string[] {
  let path = "";
  return task.split("\n").flatMap((row) => {
    path = /^## (?:File|Related): (.*?)(?: \(.*\))?$/.exec(row)?.[1] ?? path;
    const line = /^\+?(\d+)\|/.exec(row)?.[1];
    return line ? `${path}:${line}` : [];
  });
}

async function measure(row: z.output<typeof caseSchema>, repos: string, overhead: number): Promise<Result> {
  const tasks = (await withRequest(join(repos, row.repo), row, previewPlan)).partitions.map(({ task }) => task);
  const lines = new Set(tasks.flatMap(linesShown));
  const shown = row.evidence.filter(({ path, start_line, end_line }) => {
    const wanted = Array.from({ length: end_line - start_line + 1 }, (_, index) => `${path}:${start_line + index}`);
    return 2 * wanted.filter((line) => lines.has(line)).length >= wanted.length;
  });
  const tokens = tasks.reduce((sum, task) => sum + overhead + estimateTokens(task), 0);
  return { id: row.id, shown: shown.length, ranges: row.evidence.length, tokens };
}

function summary(name: string, results: Result[]): string[] {
  const total = (key: "shown" | "ranges"): number => results.reduce((sum, result) => sum + result[key], 0);
  const share = total("ranges") > 0 ? ` (${number((100 * total("shown")) / total("ranges"))}%)` : "";
  return [name, `${total("shown")} of ${total("ranges")}${share}`, number(median(results.map(({ tokens }) => tokens)))];
}

const program = new Command("node bench/evidence.ts")
  .description(
    "How much of each bug's evidence the first request shows. A range counts if half of its lines are shown.",
  )
  .requiredOption("--manifest <file>", "the cases, one JSON object a line, with their `evidence` ranges")
  .requiredOption("--repos <dir>", "the folder that holds each case's repo")
  .option("--overhead <tokens>", "what the system prompt and tool list add to each request", positive, 1300)
  .option("--each", "also show each case");

await runScript(async () => {
  const options = program.parse().opts<{ manifest: string; repos: string; overhead: number; each?: boolean }>();
  const results: Result[] = [];
  for (const row of readJsonLines(options.manifest, caseSchema)) {
    results.push(await measure(row, options.repos, options.overhead));
  }
  const half = (remainder: number): Result[] => results.filter((_, index) => index % 2 === remainder);
  const rows = [
    ["Cases", "Evidence shown", "Median tokens"],
    ...(options.each ? results.map((result) => summary(result.id, [result])) : []),
    summary("Odd lines", half(0)),
    summary("Even lines", half(1)),
    summary("All", results),
  ];
  console.log(markdownTable(rows));
});
