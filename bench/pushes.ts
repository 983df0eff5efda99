import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { runAction } from "../__tests__/support/action.ts";
import { startGitHub } from "../__tests__/support/fake-github.ts";
import { readCall } from "./calls.ts";
import { type Anchor, findAnchor, startInstantModel } from "./instant-model.ts";
import { readCases } from "./manifest.ts";
import { type Figures, measure, sum } from "./measure.ts";
import { runScript } from "./process.ts";
import { startProxy } from "./proxy.ts";
import { BASE, git, HEAD, prepare, withCheckout } from "./repository.ts";
import { COMMITS, clineReview, cliScript } from "./reviewers.ts";
import { INSTANT } from "./run.ts";
import { withSyntheticChange } from "./synthetic.ts";
import { markdownTable, number } from "./table.ts";
import { medians, type TimingOptions, timeReview, timingCommand } from "./timing.ts";

type Hub = Awaited<ReturnType<typeof startGitHub>>;

const [FILES, PUSHES] = [30, 5];
const root = join(import.meta.dirname, "..");

/** One run of the Action, which sits beside the command line's script, with the instant model. */
async function timeAction(cli: string, hub: Hub, event: object, anchor?: Anchor): Promise<Figures> {
  const model = await startInstantModel(anchor);
  const proxy = await startProxy(model);
  try {
    const inputs = { provider: "openai-compatible", "base-url": proxy.url, model: INSTANT, "api-key": "instant" };
    const entry = join(dirname(cliScript(cli)), cli.endsWith(".ts") ? "action.ts" : "action.js");
    const { code, log, start, end } = await runAction(hub, event, { entry, inputs });
    if (code !== 0) throw new Error(`A timed review failed:\n${log}`);
    return measure({ start, end, peakMegabytes: null }, proxy.exchanges.map(readCall));
  } finally {
    proxy.close();
    model.close();
  }
}

const spread = <T>(items: T[], count: number): T[] =>
  Array.from({ length: count }, (_, index) => items[Math.floor(((index + 0.5) * items.length) / count)] as T);

/** Real code of real sizes: the pull request adds this share of each of thirty of this project's own files. */
async function pushes(cli: string, title: string, added: number): Promise<void> {
  const all = globSync("src/**/*.ts", { cwd: root }).map((path) => path.replaceAll("\\", "/"));
  const whole = Object.fromEntries(all.sort().map((path) => [path, readFileSync(join(root, path), "utf8")]));
  const linesOf = (path: string): string[] => (whole[path] as string).split(/(?<=\n)/);
  const changed = spread(all, FILES);
  const before = changed.map((path) => [
    path,
    linesOf(path)
      .slice(0, -Math.ceil(linesOf(path).length * added))
      .join(""),
  ]);
  const hub = await startGitHub({ files: { ...whole, ...Object.fromEntries(before) } });
  try {
    const pull = hub.openPull(whole);
    const runs: [string, Figures][] = [[title, await timeAction(cli, hub, pull.event("opened"))]];
    for (const [index, path] of spread(changed, PUSHES).entries()) {
      const event = pull.push({ [path]: `${whole[path]}\nexport const LIMIT_${index} = ${index};\n` });
      runs.push([`Push to ${path}`, await timeAction(cli, hub, event)]);
    }
    const tokens = runs.map(([, { inputTokens }]) => inputTokens);
    const share = (count: number): string[] => [number(count), number(count / Number(tokens[0]), 2)];
    const rows = runs.map(([name, { calls, inputTokens }]) => [name, number(calls), ...share(inputTokens)]);
    const total = ["All", number(sum(runs.map(([, { calls }]) => calls))), ...share(sum(tokens))];
    console.log(`${markdownTable([["Run", "Calls", "Input tokens", "Ratio to the first"], ...rows, total])}\n`);
  } finally {
    hub.close();
  }
}

/** The Action's time includes the fetch, and the fake GitHub's answers from this machine. */
async function againstCli({ cli, runs }: TimingOptions, name: string, cwd: string): Promise<string[]> {
  const [sourceCommit, head] = await Promise.all([BASE, HEAD].map((ref) => git(cwd, ["rev-parse", ref])));
  const [hub, anchor] = await Promise.all([startGitHub({ source: cwd, sourceCommit }), findAnchor(cwd)]);
  try {
    const { action, command } = await medians(runs, {
      command: async () => (await timeReview(clineReview(cli, [...COMMITS, "--full-review"]), cwd)).result,
      action: () => timeAction(cli, hub, hub.openPull(head).event("opened"), anchor),
    });
    const times = [command, action].map(({ ownSeconds }) => number(ownSeconds * 1000));
    return [name, ...times, number(action.ownSeconds / command.ownSeconds, 2)];
  } finally {
    hub.close();
  }
}

await runScript(async () => {
  const options = timingCommand("pushes", 5)
    .description("Counts what later pushes to a pull request cost, and times the Action against the command line.")
    .parse()
    .opts<TimingOptions>();
  await pushes(options.cli, `A third is added to ${FILES} files`, 1 / 3);
  await pushes(options.cli, `${FILES} files are written whole`, 1);
  const rows = [await withSyntheticChange(2, 300, (cwd) => againstCli(options, "A tiny repository", cwd))];
  for (const item of readCases(options.manifest ?? [], options.only)) {
    const prepared = await prepare(options.repos, options.work, item);
    rows.push(await withCheckout(prepared, item.repo, (cwd) => againstCli(options, item.id, cwd)));
  }
  console.log(markdownTable([[`Own time, medians of ${options.runs}`, "CLI (ms)", "Action (ms)", "Ratio"], ...rows]));
});
