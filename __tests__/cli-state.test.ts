import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { State } from "../src/cli/state.ts";
import { emptyMemory } from "../src/review/memory.ts";
import { contentsOf } from "./support/folder.ts";
import { call, filesIn, judgeBy, MODEL_KEY, record, startModel, submit } from "./support/model-server.ts";
import { createChange, createRepo, numberedFile, tempDir } from "./support/repo.ts";
import { reviewJson, runCli } from "./support/run.ts";

const flagsBug = (request) => [
  ...(filesIn(request).includes("a.js") && request.task.includes("bug();")
    ? [record({ path: "a.js", line: 1, quote: "bug();" })]
    : []),
  submit(),
];
const stateFiles = (repo) =>
  Object.keys(contentsOf(join(repo.dir, ".git/cline-review"))).map((name) => join(repo.dir, ".git/cline-review", name));

async function setUp(repo) {
  const model = await startModel({ finder: flagsBug });
  const options = { cwd: repo.dir, env: model.env };
  return { model, options, review: async (...args) => (await reviewJson(args, options)).report };
}

test("the same change again costs no call and loads no SDK, staged, committed or not", async () => {
  const repo = createChange({ "a.js": "a();\n" }, {});
  repo.write({ "a.js": "bug();\n", "new.js": "n();\n" });
  const { model, review } = await setUp(repo);
  const spy = join(tempDir(), "spy.cjs");
  // The SDK's host name survives bundling and minifying.
  const onLoad = `(url, context, next) => {
    const module = next(url, context);
    if (String(module.source).includes("cline.bot")) console.error("SDK loaded");
    return module;
  }`;
  writeFileSync(spy, `require("node:module").registerHooks({ load: ${onLoad} });`);
  const spied = (...args) =>
    reviewJson(args, { cwd: repo.dir, env: { ...model.env, NODE_OPTIONS: `--require ${JSON.stringify(spy)}` } });
  const first = await spied();
  expect(first.stderr).toContain("SDK loaded");
  model.take();

  repo.git("add", "-A");
  const staged = await review("--staged");
  repo.commit();
  const committed = await spied();

  expect(committed.stderr).not.toContain("SDK loaded");
  for (const report of [staged, committed.report, await review("--base", "main", "--head", "HEAD")]) {
    expect(report).toMatchObject({ verdict: "needs_attention", findings: [{ id: first.report.findings[0].id }] });
  }
  expect(model.take()).toEqual([]);
  expect((await review("--full-review")).usage.calls).toBeGreaterThan(0);
  for (const file of stateFiles(repo)) expect(readFileSync(file, "utf8")).not.toContain(MODEL_KEY);
});

test("a run in one scope does not mark another's findings as fixed", async () => {
  const repo = createChange({ "a.js": "a();\n" }, { "a.js": "bug();\n", "b.js": "b();\n" });
  const { review } = await setUp(repo);
  await review();
  expect(await review("b.js")).toMatchObject({ verdict: "clean", fixed: [] });
  expect(await review()).toMatchObject({ findings: [{ path: "a.js" }], fixed: [], usage: { calls: 0 } });
});

test("--since-last-review starts from the last complete review, even of work that was never committed", async () => {
  const repo = createChange({ "a.js": "a();\n" }, { "a.js": "bug();\n" });
  repo.write({ "draft.js": numberedFile(200), "still.js": "s();\n", "b.test.js": 'test.only("b", b);\n' });
  const { model, review } = await setUp(repo);
  const since = (...args) => review("--since-last-review", ...args);
  expect((await since()).notes.join()).toMatch(/No earlier complete review/);

  repo.write({ "draft.js": numberedFile(200, { 100: "second();" }) });
  repo.git("gc", "-q", "--prune=now");
  await review("--hygiene-only");
  model.script.finder = () => ({ status: 401 });
  expect((await since()).verdict).toBe("incomplete");
  model.script.finder = flagsBug;
  model.take();

  const second = await since();
  expect(second.files.map(({ path }) => path)).toEqual(["draft.js"]);
  expect(model.requests[0].task).toMatch(/^-.*value100 =/m);
  expect(second.findings.map(({ path }) => path).sort()).toEqual(["a.js", "b.test.js"]);

  repo.write({ "b.test.js": 'test("b", b);\n' });
  expect(await since()).toMatchObject({ files: [{ path: "b.test.js" }], findings: [{ path: "a.js", repeated: true }] });
  expect(
    await reviewJson(["--since-last-review", "--fail-on", "warning"], { cwd: repo.dir, env: model.env }),
  ).toMatchObject({
    code: 1,
    report: { findings: [{ path: "a.js" }], usage: { calls: 0 } },
  });
});

test("a staged review holds no finding of other code, whether carried over or committed since", async () => {
  const repo = createChange({ "a.js": "a();\n" }, {});
  repo.write({ "a.js": "bug();\n" });
  repo.git("add", "-A");
  const { review } = await setUp(repo);
  const nothing = { findings: [], fixed: [] };
  expect((await review("--staged")).findings).toHaveLength(1);
  repo.commit();
  await review();
  expect((await review("--since-last-review")).findings).toHaveLength(1);

  expect(await review("--staged")).toMatchObject({ ...nothing, verdict: "skipped" });
  repo.write({ "b.js": "b();\n" });
  repo.git("add", "-A");
  expect(await review("--staged")).toMatchObject({ ...nothing, verdict: "clean" });
  expect((await review()).findings).toHaveLength(1);
});

test("committed code is not called fixed, however long its quote", async () => {
  const repo = createChange({ "a.js": "a();\n" }, {});
  repo.write({ "a.js": `bug(); // ${"long ".repeat(300)}\n` });
  repo.git("add", "-A");
  const { review } = await setUp(repo);
  expect((await review("--staged")).findings).toHaveLength(1);
  repo.commit();
  expect((await review("--staged")).fixed).toEqual([]);
});

test("--since-last-review tells of a fix that lies in another file", async () => {
  const repo = createChange({ "a.js": "a();\n", "b.js": "broken();\n" }, { "a.js": "bug();\n" });
  const { model, review } = await setUp(repo);
  const evidence = [{ path: "b.js", start_line: 1, end_line: 1 }];
  model.script.finder = () => [record({ path: "a.js", line: 1, quote: "bug();", evidence }), submit()];
  await review();
  repo.write({ "b.js": "mended();\n" });
  Object.assign(model.script, { finder: () => [submit()], judge: judgeBy(() => false) });
  expect(await review("--since-last-review")).toMatchObject({ findings: [], fixed: [{ path: "a.js" }] });
});

test("two runs at once leave sound state, and damaged state means a full review", async () => {
  const repo = createChange({ "a.js": "a();\n" }, { "a.js": "bug();\n" });
  const { review } = await setUp(repo);
  for (const report of await Promise.all([review(), review()]))
    expect(report).toMatchObject({ verdict: "needs_attention", notes: [] });
  expect((await review()).usage.calls).toBe(0);

  for (const file of stateFiles(repo))
    writeFileSync(file, readFileSync(file, "utf8").replace('"open"', '"fixed"').replace('"tree":"', '"tree":"0'));
  expect(await review("--since-last-review")).toMatchObject({ verdict: "needs_attention", usage: { calls: 2 } });
});

test("state that cannot be written is a note, and result files that cannot be written lose no finding", async () => {
  const repo = createChange({ "a.js": "a();\n" }, { "a.js": "bug();\n" });
  repo.write({ ".git/cline-review": "not a folder" });
  const { options } = await setUp(repo);
  const { code, report } = await reviewJson([], options);
  expect([code, report.verdict, report.notes]).toEqual([
    0,
    "needs_attention",
    [expect.stringMatching(/could not be remembered/)],
  ]);

  const blocked = await runCli(["--output-dir", "a.js/out"], options);
  expect(blocked).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("a.js:1"),
    stderr: expect.stringContaining("output-dir"),
  });
});

test("the number of memories is bounded, and each scope has one", async () => {
  const gitDir = tempDir();
  const state = new State({ gitDir });
  for (let i = 0; i < 45; i++) await state.saveMemory({ scope: [i], change: [i] }, emptyMemory());
  await state.saveMemory({ scope: [44], change: ["later"] }, { ...emptyMemory(), summary: "Later." });
  expect(readdirSync(join(gitDir, "cline-review/memory")).length).toBeLessThanOrEqual(40);
  expect((await state.memory({ scope: [44], change: [44] })).summary).toBe("Later.");
});

test("ask is about the code as it was reviewed", async () => {
  const repo = createRepo({ "b.js": "b();\n" });
  repo.write({ "a.js": "bug();\nasReviewed();\n" });
  const { model, options, review } = await setUp(repo);
  expect(await runCli(["ask", "Why?"], options)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("No review is on record"),
  });
  await review();
  repo.write({ "a.js": "rewritten();\n" });
  await review("--hygiene-only");
  model.script.ask = ({ turn }) =>
    turn === 1 ? [call("read_file", { path: "a.js" })] : { text: "Because\u001b[2J it throws." };

  const { code, stdout } = await runCli(["ask", "Why is #1 a problem?"], options);

  expect([code, stdout]).toEqual([0, expect.stringMatching(/^Because.* it throws\.\n$/)]);
  expect(stdout).not.toContain("\u001b");
  expect(model.requests.at(-1)).toMatchObject({
    task: expect.stringContaining("Wrong value in a.js"),
    toolResults: [expect.stringContaining("asReviewed")],
  });
  expect((await runCli(["ask", "#7 why?"], options)).stderr).toContain("no finding #7");
});
