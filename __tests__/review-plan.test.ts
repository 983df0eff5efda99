import { expect, test } from "@jest/globals";
import { resolveSettings } from "../src/config/resolve.ts";
import { openFindings } from "../src/report/report.ts";
import { mergeReports } from "../src/review/merge.ts";
import { plan } from "../src/review/plan.ts";
import { previewPlan } from "../src/review/preview.ts";
import { pathsOf, tokensOf } from "../src/review/units.ts";
import { changeOf } from "./support/change.ts";
import { filesIn, record, startModel, submit } from "./support/model-server.ts";
import { createChange, numberedFile } from "./support/repo.ts";
import { requestOf, reviewOf } from "./support/review.ts";

const filesNamed = (paths, lines = 100) =>
  Object.fromEntries(paths.map((path, i) => [path, numberedFile(lines, {}, `f${i}_`)]));
const range = (count, name) => Array.from({ length: count }, (_, i) => name(i));
// A price at which the cap makes partitions of about 2,000 tokens' worth of diff.
const small = { price: "1,0", maxCost: 0.02 };

test("the riskiest come first, and a file stays with its test and what it imports", async () => {
  const added = filesNamed([
    "docs/guide.md",
    "lib/cart.js",
    ...range(8, (i) => `lib/filler${i}.js`),
    "test/cart.test.js",
    "web/auth/login.js",
    "zoo/rates.js",
  ]);
  added["lib/cart.js"] += 'import { rate } from "../zoo/rates.js";\n';
  const { files } = await changeOf(createChange({ readme: "x" }, added));
  const partitions = plan(files, 5000, {}).map(({ units }) => pathsOf(units));
  expect(partitions.length).toBeGreaterThan(1);
  expect(partitions[0][0]).toBe("web/auth/login.js");
  expect(partitions.at(-1).at(-1)).toBe("docs/guide.md");
  expect(partitions.find((paths) => paths.includes("lib/cart.js"))).toEqual(
    expect.arrayContaining(["test/cart.test.js", "zoo/rates.js"]),
  );
  expect(partitions.flat().sort()).toEqual(Object.keys(added).sort());
});

test("a file too large for one partition is split, and every line is sent once", async () => {
  const repo = createChange({ readme: "x" }, { "big.js": numberedFile(12_000) });
  const model = await startModel();
  const { report } = await reviewOf(repo, model);
  const sent = model.requests.flatMap(({ task }) => [...task.matchAll(/^\+(\d+)\|const value(\d+)/gm)]);
  expect(model.requests.length).toBeGreaterThan(1);
  expect(sent.filter(([, shown, real]) => shown === real)).toHaveLength(12_000);
  expect(report.files).toEqual([{ path: "big.js", status: "reviewed" }]);
  for (const { units } of plan((await changeOf(repo)).files, 7000, {}))
    expect(tokensOf(units)).toBeLessThanOrEqual(7000);
});

test("renames and a repeated edit cost next to nothing, but an odd one out is shown", async () => {
  const paths = range(60, (i) => `lib/m${i}.js`);
  const withCall = (name) =>
    Object.fromEntries(paths.map((path, i) => [path, numberedFile(30, { 9: `${name}(${i});` }, `m${i}_`)]));
  const odd = numberedFile(30, { 9: "newName(-59);" }, "m59_");
  const moved = numberedFile(500, {}, "moved");
  const repo = createChange(
    { ...withCall("oldName"), "here.js": moved },
    { ...withCall("newName"), "lib/m59.js": odd, "here.js": null, "there.js": moved },
  );
  const model = await startModel();
  const { report } = await reviewOf(repo, model);
  expect(model.requests.map(filesIn)).toEqual([["lib/m0.js", "lib/m1.js", "lib/m59.js"]]);
  expect(model.requests[0].task).toContain("here.js -> there.js");
  for (const path of paths) expect(model.requests[0].task).toContain(path);
  expect(report.files.filter(({ status }) => status === "reviewed")).toHaveLength(60);
});

test("low-risk files go to the light model and findings to the judge's", async () => {
  const repo = createChange({ readme: "x" }, filesNamed(["docs/a.md", "src/a.js", "src/b.js"], 3));
  const finding = record({ path: "src/b.js", line: 1, quote: "const f2_1 = 1;" });
  const model = await startModel({
    finder: (request) => (filesIn(request).includes("src/b.js") ? [finding, submit()] : [submit()]),
  });
  repo.git("mv", "docs/a.md", "docs/guide.md");
  await reviewOf({ ...repo, head: repo.commit() }, model, { settings: { lightModel: "light", judgeModel: "stern" } });
  expect(model.requests.map((request) => `${request.body.model} ${filesIn(request)}`).sort()).toEqual([
    "light docs/guide.md",
    "stern ",
    "test src/a.js,src/b.js",
  ]);
});

test("the plan shows sizes and a cost without calling a model", async () => {
  const model = await startModel();
  const repo = createChange({ readme: "x" }, { ...filesNamed(range(6, (i) => `m${i}.js`)), "yarn.lock": "x" });
  const preview = await previewPlan(requestOf(repo, model, { settings: small }));
  expect(preview.partitions.flatMap(({ paths }) => paths)).toHaveLength(6);
  expect(preview.partitions.length).toBeGreaterThan(1);
  expect(preview.files).toEqual([{ path: "yarn.lock", status: "skipped", reason: "lock file" }]);
  expect(preview.estimate.cost).toBeCloseTo(preview.estimate.inputTokens / 1e6);
  expect(model.requests).toEqual([]);
});

test("four shards and a merge give one run's findings, and a missing shard is incomplete", async () => {
  const repo = createChange(
    { readme: "x" },
    {
      ...filesNamed(
        range(10, (i) => `m${i}.js`),
        2200,
      ),
      "huge.js": numberedFile(9000),
    },
  );
  const model = await startModel({
    finder: (request) => [
      ...filesIn(request).flatMap((path) => (path === "huge.js" ? [] : record({ path, line: 7, quote: "_7 = 7;" }))),
      submit(),
    ],
  });
  const settings = { price: "0,0" };
  const whole = await reviewOf(repo, model, { settings });
  const calls = model.take().length;
  const shards = await Promise.all(
    [1, 2, 3, 4].map((k) => reviewOf(repo, model, { settings: { ...settings, shard: `${k}/4` } })),
  );
  const reports = JSON.parse(JSON.stringify(shards.map(({ report }) => report)));
  expect(model.take()).toHaveLength(calls);

  const merged = mergeReports(reports.toReversed(), resolveSettings({}));
  expect(openFindings(merged.report)).toHaveLength(10);
  for (const key of ["verdict", "findings", "overflow", "files"]) expect(merged.report[key]).toEqual(whole.report[key]);
  await reviewOf(repo, model, { settings, memory: merged.memory });
  expect(model.requests).toEqual([]);

  const { report } = mergeReports(reports.toSpliced(1, 1), resolveSettings({}));
  expect(report.verdict).toBe("incomplete");
  expect(report.problems[0].message).toContain("shard 2 of 4");
  expect(report.files.filter(({ status }) => status === "unreviewed").map(({ path }) => path)).toEqual(
    reports[1].files.filter(({ status }) => status === "reviewed").map(({ path }) => path),
  );
});
