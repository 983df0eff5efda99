import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import pLimit from "p-limit";
import { findAnchor } from "./instant-model.ts";
import { type Case, readCases } from "./manifest.ts";
import { prAgent } from "./pr-agent.ts";
import { runScript } from "./process.ts";
import { prepare, withCheckout } from "./repository.ts";
import { baseline, COMMITS, clineReview, DEFAULT_CLI, type Reviewer } from "./reviewers.ts";
import { INSTANT, loadResults, runInstant, runReviewer, saveRun } from "./run.ts";
import { readLabels } from "./score.ts";
import { sheet } from "./sheet.ts";
import { resultsTable } from "./table.ts";
import { positive } from "./timing.ts";

interface Options {
  manifest: string[];
  repos: string;
  out: string;
  work: string;
  baseUrl?: string;
  model?: string;
  only?: string;
  reviewers?: string;
  label: string;
  cli: string;
  baseline?: string;
  prAgent?: string;
  jobs: number;
  report?: boolean;
  compare?: string;
  sheets?: string;
  labels?: string[];
}

const program = new Command("npm run bench --")
  .description("Runs reviewers on past changes and compares what they find and spend. See docs/bench.md.")
  .argument("[flags...]", "after --: more flags for cline-review")
  .requiredOption("--manifest <files...>", "the cases, one JSON object a line")
  .requiredOption("--repos <dir>", "the folder that holds each case's repo")
  .requiredOption("--out <dir>", "where results are kept; a finished run is not repeated")
  .option("--work <dir>", "where prepared repositories are kept (default: OUT/work)")
  .option("--base-url <url>", "an OpenAI-compatible endpoint, with its key in REVIEW_API_KEY (default: a script)")
  .option("--model <name>", "the model to ask it for")
  .option("--only <ids>", "these cases, separated by commas")
  .option("--reviewers <names>", "of cline-review, baseline and pr-agent (default: all that are given)")
  .option("--label <name>", "the name of this cline-review run in the table", "cline-review")
  .option("--cli <path>", "the script of cline-review", DEFAULT_CLI)
  .option("--baseline <dir>", "the installed baseline")
  .option("--pr-agent <path>", "the pr-agent executable of a virtual environment")
  .option("--jobs <n>", "reviews at a time; more than one disturbs own time", positive, 1)
  .option("--report", "run nothing; show the saved results")
  .option("--compare <names>", "show only these reviewers and labels, separated by commas")
  .option("--sheets <dir>", "run nothing; write a blind labelling sheet for each case")
  .option("--labels <files...>", "run nothing; score the saved results by these labels");

function chooseReviewers(options: Options, flags: string[]): [label: string, Reviewer][] {
  const available: Record<string, () => Reviewer> = {
    "cline-review": () => clineReview(options.cli, [...COMMITS, ...flags]),
    ...(options.baseline && { baseline: () => baseline(options.baseline as string) }),
    ...(options.prAgent && { "pr-agent": () => prAgent(options.prAgent as string) }),
  };
  return (options.reviewers?.split(",") ?? Object.keys(available)).map((name) => {
    const create = available[name];
    if (!create) throw new Error(`Cannot run "${name}". Choose cline-review, or give --baseline or --pr-agent.`);
    return [name === "cline-review" ? options.label : name, create()];
  });
}

async function runCases(cases: Case[], options: Options, flags: string[]): Promise<void> {
  const { out, baseUrl, model = INSTANT } = options;
  if (!baseUrl !== !options.model) throw new Error("Give --base-url and --model together, or neither.");
  if (baseUrl && !/^https?:$/.test(URL.parse(baseUrl)?.protocol ?? "")) throw new Error("--base-url must be a URL.");
  if (!/^\w[\w.-]*$/.test(options.label)) throw new Error("--label takes letters, digits, dots and dashes.");

  const reviewers = chooseReviewers(options, flags);
  const pending = cases.flatMap((item) =>
    reviewers.flatMap(([label, reviewer]) => {
      const saved = loadResults(out, item.id).get(label);
      if (!saved || saved.error) return [{ item, label, reviewer }];
      if (saved.model === model) return [];
      throw new Error(`${out} holds ${label} with the model ${saved.model}. Choose another --label or --out.`);
    }),
  );
  await pLimit(options.jobs).map(pending, async ({ item, label, reviewer }) => {
    try {
      const prepared = await prepare(options.repos, options.work, item);
      const run = await withCheckout(prepared, item.repo, async (cwd) => {
        console.error(`${item.id} ${label}: started in ${cwd}`);
        if (!baseUrl) return runInstant(reviewer, cwd, await findAnchor(cwd));
        return runReviewer(reviewer, cwd, { url: baseUrl, key: process.env.REVIEW_API_KEY }, model);
      });
      saveRun(out, label, item.id, run);
      if (run.result.error) throw new Error(run.result.error);
      console.error(`${item.id} ${label}: done (calls: ${run.result.calls}, findings: ${run.result.comments.length})`);
    } catch (error) {
      console.error(`${item.id} ${label}: failed: ${(error as Error).message}`);
      process.exitCode = 1;
    }
  });
}

await runScript(async () => {
  const options = program.parse().opts<Options>();
  options.work ??= join(options.out, "work");
  const cases = readCases(options.manifest, options.only);
  if (!options.report && !options.sheets && !options.labels) await runCases(cases, options, program.args);

  const shown = ([label]: [string, unknown]): boolean => options.compare?.split(",").includes(label) ?? true;
  const rows = cases.map((item) => ({
    ...item,
    results: new Map([...loadResults(options.out, item.id)].filter(shown)),
  }));
  if (!options.sheets) return console.log(resultsTable(rows, options.labels && readLabels(options.labels)));

  mkdirSync(options.sheets, { recursive: true });
  for (const item of rows.filter(({ results }) => results.size > 0)) {
    const comments = [...item.results.values()].flatMap((result) => result.comments);
    const file = join(options.sheets, `${item.id}.md`);
    writeFileSync(file, sheet(item, comments, await prepare(options.repos, options.work, item)));
    console.log(file);
  }
});
