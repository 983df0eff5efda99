import { readCases } from "./manifest.ts";
import { runCommand, runScript } from "./process.ts";
import { BASE, git, HEAD, prepare, withCheckout } from "./repository.ts";
import { baseline, COMMITS, clineReview, cliScript, existing, type Reviewer } from "./reviewers.ts";
import { withSyntheticChange } from "./synthetic.ts";
import { markdownTable, number } from "./table.ts";
import { medians, type Timing, type TimingOptions, timeFirstReview, timeReview, timingCommand } from "./timing.ts";

type Options = TimingOptions & { baseline?: string; action?: string };
type Subject = () => Promise<Timing>;

/** The first subject is the one that the others are compared with. */
async function compare(title: string, runs: number, subjects: Record<string, Subject>): Promise<void> {
  const timings = Object.entries(await medians(runs, subjects));
  const first = timings[0]?.[1] as Timing;
  const rows = timings.map(([name, { calls, ownSeconds, peakMegabytes }]) => [
    name,
    number(calls),
    number(ownSeconds * 1000),
    number(ownSeconds / first.ownSeconds, 2),
    number(peakMegabytes),
    number((peakMegabytes ?? Number.NaN) / (first.peakMegabytes ?? Number.NaN), 2),
  ]);
  const header = [`${title}, medians of ${runs}`, "Calls", "Own time (ms)", "Ratio", "Peak memory (MB)", "Ratio"];
  console.log(`${markdownTable([header, ...rows])}\n`);
}

async function compareCommands({ cli, runs }: Options, cwd: string): Promise<void> {
  const script = cliScript(cli);
  const node =
    (...args: string[]): Subject =>
    async () => {
      const { start, end, status, stderr, peakMegabytes } = await runCommand({
        argv: [process.execPath, ...args],
        cwd,
      });
      if (status !== 0) throw new Error(`node ${args.join(" ")} failed: ${stderr}`);
      return { calls: 0, ownSeconds: (end - start) / 1000, wallSeconds: (end - start) / 1000, peakMegabytes };
    };
  await compare("No model", runs, {
    "`node -e 0`": node("-e", "0"),
    "`--help`": node(script, "--help"),
    "`skills`": node(script, "skills"),
    "`--hygiene-only`": node(script, "--hygiene-only", ...COMMITS),
  });
}

async function compareReviews(options: Options, name: string, cwd: string): Promise<void> {
  const action = options.action && existing(options.action, "Give --action the script of the Action.");
  const review =
    (reviewer: Reviewer, time = timeFirstReview): Subject =>
    async () =>
      (await time(reviewer, cwd)).result;
  const ours = (...args: string[]): Subject => review(clineReview(options.cli, args));
  await compare(name, options.runs, {
    ...(options.baseline && { baseline: review(baseline(options.baseline)) }),
    "cline-review": ours(...COMMITS),
    "cline-review, already reviewed": review(clineReview(options.cli, COMMITS), timeReview),
    ...(action && { "the Action": async () => (await import("./action.ts")).timeAction(action, cwd) }),
  });

  // The index still holds the head's tree, so with HEAD moved to the base the same change is staged.
  const on =
    (branch: string, subject: Subject): Subject =>
    async () => {
      await git(cwd, ["symbolic-ref", "HEAD", `refs/heads/${branch}`]);
      return subject();
    };
  await compare(name, options.runs, {
    "two commits": on(HEAD, ours(...COMMITS)),
    "`--staged`": on(BASE, ours("--staged")),
  });
}

await runScript(async () => {
  const options = timingCommand("startup", 9)
    .description("Times cline-review's start-up against a bare Node, and its reviews against the baseline.")
    .option("--baseline <dir>", "the installed baseline")
    .option("--action <path>", "the script of the Action, to time it against a fake GitHub")
    .parse()
    .opts<Options>();
  const cases = readCases(options.manifest ?? [], options.only);
  await withSyntheticChange(2, 300, async (cwd) => {
    await compareCommands(options, cwd);
    await compareReviews(options, "A tiny repository", cwd);
  });
  for (const item of cases) {
    const prepared = await prepare(options.repos, options.work, item);
    await withCheckout(prepared, item.repo, (cwd) => compareReviews(options, item.id, cwd));
  }
});
