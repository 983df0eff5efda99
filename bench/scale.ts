import { readCases } from "./manifest.ts";
import { runScript } from "./process.ts";
import { BASE, gitPaths, HEAD, prepare, withCheckout } from "./repository.ts";
import { COMMITS, clineReview } from "./reviewers.ts";
import { type Run, runInstant } from "./run.ts";
import { withSyntheticChange } from "./synthetic.ts";
import { markdownTable, number } from "./table.ts";
import { medians, type Timing, type TimingOptions, timeFirstReview, timingCommand } from "./timing.ts";

type Options = TimingOptions & { audit?: string };

const UNCAPPED = ["--price", "0,0"];
const STATUSES = ["reviewed", "skipped", "unreviewed"];

/** Most of a partition's 40,000 tokens, so that two such files never share one. */
const PARTITION_TOKENS = 30_000;

/** Compares the report's list of files with git's own. */
function accounting(name: string, { result, outcome }: Run, expected: string[]): string[] {
  const files: { path: string; status: string }[] = JSON.parse(outcome.stdout || "{}").files ?? [];
  const listed = new Set(files.map(({ path }) => path));
  const missing = expected.filter((path) => !listed.has(path));
  if (missing.length > 0) console.error(`${name}: the report leaves out ${missing.slice(0, 10).join(", ")}`);
  if (result.error) console.error(`${name}: ${result.error}`);
  if (missing.length > 0 || result.error) process.exitCode = 1;
  const counts = STATUSES.map((status) => files.filter((file) => file.status === status).length);
  const figures = [expected.length, ...counts, missing.length, result.calls, result.inputTokens, result.peakMegabytes];
  return [result.error ? `${name} (failed)` : name, ...figures.map((n) => number(n)), number(result.wallSeconds, 1)];
}

async function realInputs({ manifest = [], only, repos, work, cli, audit }: Options): Promise<string> {
  const diff = { args: COMMITS, listing: ["diff", "--name-only", "-z", "-M", BASE, HEAD] };
  const inputs = readCases(manifest, only).map(({ id, repo, base, head }) => ({ id, repo, base, head, ...diff }));
  if (audit) {
    const [repo = "", head = "HEAD"] = audit.split("@");
    inputs.push({ id: `audit of ${repo}`, repo, base: head, head, args: ["audit"], listing: ["ls-files", "-z"] });
  }
  const rows: string[][] = [];
  for (const input of inputs) {
    console.error(input.id);
    await withCheckout(await prepare(repos, work, input), input.repo, async (cwd) => {
      const run = await runInstant(clineReview(cli, [...input.args, ...UNCAPPED]), cwd);
      rows.push(accounting(input.id, run, await gitPaths(cwd, input.listing)));
    });
  }
  const header = ["Input", "Files by git", "Reviewed", "Skipped", "Unreviewed", "Not in the report", "Calls"];
  return rows.length > 0 ? markdownTable([[...header, "Input tokens", "Peak memory (MB)", "Time (s)"], ...rows]) : "";
}

/** Times a synthetic change against one of `factor` times as many files. */
function growth({ cli, runs }: Options, files: number, factor: number, tokens: number, delayMs = 0): Promise<string> {
  const reviewer = clineReview(cli, [...COMMITS, ...UNCAPPED]);
  const time = (cwd: string) => async (): Promise<Timing> => (await timeFirstReview(reviewer, cwd, delayMs)).result;
  return withSyntheticChange(files, tokens, (smallRepository) =>
    withSyntheticChange(files * factor, tokens, async (largeRepository) => {
      const { small, large } = await medians(runs, { small: time(smallRepository), large: time(largeRepository) });
      const row = (count: number, { calls, peakMegabytes, wallSeconds }: Timing): string[] => [
        ...[count, calls, peakMegabytes].map((value) => number(value)),
        ...[wallSeconds, wallSeconds / small.wallSeconds].map((value) => number(value, 2)),
      ];
      return markdownTable([
        [`Files of ${number(tokens)} tokens`, "Calls", "Peak memory (MB)", "Time (s)", "Ratio"],
        row(files, small),
        row(files * factor, large),
      ]);
    }),
  );
}

await runScript(async () => {
  const options = timingCommand("scale", 3)
    .description("Times cline-review on large inputs with a scripted model, and checks that no file goes missing.")
    .option("--audit <repo[@commit]>", "a repository under --repos to audit")
    .parse()
    .opts<Options>();
  console.log(await realInputs(options));
  console.log(`\nTen times the input, medians of ${options.runs}:\n\n${await growth(options, 200, 10, 1000)}`);
  console.log("\nEight partitions against one, at 2 s a call (a call for each partition, and one for the judge):\n");
  console.log(await growth(options, 1, 8, PARTITION_TOKENS, 2000));
});
