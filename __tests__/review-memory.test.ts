import { expect, test } from "@jest/globals";
import { dismiss } from "../src/review/memory.ts";
import { filesIn, judgeBy, record, startModel, submit } from "./support/model-server.ts";
import { createChange, numberedFile } from "./support/repo.ts";
import { reviewer } from "./support/review.ts";

const BAD = "total = applyCoupon(cart);";
const bug = { path: "a.js", line: 50, quote: BAD, severity: "blocker" };

async function reviewedOnce(findings = [record(bug)]) {
  const repo = createChange(
    {
      "a.js": numberedFile(100),
      "b.js": numberedFile(100, {}, "other"),
      "coupon.js": "function applyCoupon(cart) {\n  return;\n}\n",
    },
    { "a.js": numberedFile(100, { 50: BAD }), "b.js": numberedFile(100, { 5: "first();" }, "other") },
  );
  const model = await startModel({ finder: () => [...findings, submit()] });
  const review = reviewer(repo, model);
  const first = await review();
  model.script.finder = () => [submit()];
  return { repo, model, review, first };
}

function moveBase(repo, files, how = "rebase") {
  repo.git("checkout", "-q", "main");
  repo.commit(files);
  repo.git("checkout", "-q", "feature");
  repo.git(how, "-q", "main");
}

test.each(["rebase", "merge"])("a re-run and a %s cost nothing, and the finding follows its code", async (how) => {
  const { repo, review, first } = await reviewedOnce();
  expect((await review()).passes).toEqual([]);
  // The base also edits a line within the hunk's context.
  moveBase(repo, { "a.js": `${"// new\n".repeat(20)}${numberedFile(100, { 47: "changed();" })}` }, how);
  const { report, passes } = await review();
  expect(passes).toEqual([]);
  expect(report).toMatchObject({
    verdict: "has_blockers",
    findings: [{ id: first.report.findings[0].id, line: 70, repeated: true }],
  });
  expect(report.files.map(({ status }) => status)).toEqual(["unchanged", "unchanged"]);
});

test("a push reviews only its file, points at what is new, and leaves an unrelated blocker open", async () => {
  const { repo, review } = await reviewedOnce();
  repo.commit({ "b.js": numberedFile(100, { 5: "first();", 80: "second();" }, "other") });
  const { report, requests } = await review();
  expect(requests.map(filesIn)).toEqual([["b.js"]]);
  expect(requests[0].task).toContain("new since then: lines 80)");
  expect(report.verdict).toBe("has_blockers");
});

test.each([
  ["an added block", { 20: "guard();", 200: "work();", 380: "extra();" }, ["extra();"]],
  ["an edited block", { 20: "guard();", 200: "other();" }, ["other();"]],
  ["a copy of a known block", { 20: "guard();", 200: "work();", 380: "guard();" }, ["guard();"]],
  ["a block taken back and another added", { 200: "work();", 380: "extra();" }, ["work();", "extra();"]],
  ["two blocks swapped", { 20: "work();", 200: "guard();" }, ["work();", "guard();"]],
])("after %s, the model is shown all that is new and no more", async (_name, edits, shown) => {
  const repo = createChange(
    { "a.js": numberedFile(400) },
    { "a.js": numberedFile(400, { 20: "guard();", 200: "work();" }) },
  );
  const review = reviewer(repo, await startModel());
  await review();
  repo.commit({ "a.js": numberedFile(400, edits) });
  const { requests } = await review();
  expect([...requests[0].task.matchAll(/^\+\d+\|(.*)/gm)].map(([, line]) => line)).toEqual(shown);
});

test("the same line moved between like neighbours is a new change", async () => {
  const file = (at) => Array.from({ length: 30 }, (_, i) => (i === at ? "step();\nunlock();\n" : "step();\n")).join("");
  const repo = createChange({ "a.js": file(-1) }, { "a.js": file(10) });
  const review = reviewer(repo, await startModel());
  await review();
  repo.commit({ "a.js": file(20) });
  expect((await review()).passes).toEqual(["finder"]);
});

test("a fix in another file sends the finding back to the judge, and a failed judge fixes nothing", async () => {
  const { repo, model, review } = await reviewedOnce();
  repo.commit({ "coupon.js": "function applyCoupon(cart) {\n  return cart.sum;\n}\n" });
  model.script.judge = () => ({ status: 404 });
  expect((await review()).report).toMatchObject({ verdict: "incomplete", findings: [{ line: 50 }], fixed: [] });
  model.script.judge = judgeBy(() => false);
  const { report, passes, requests } = await review();
  expect(passes).toEqual(["judge"]);
  expect(requests[0].task).toContain("return cart.sum;");
  expect(report).toMatchObject({ verdict: "clean", findings: [], fixed: [{ path: "a.js" }] });
});

test("evidence that the base changed is judged again, once", async () => {
  const { repo, review } = await reviewedOnce([
    record({ ...bug, evidence: [{ path: "coupon.js", start_line: 1, end_line: 3 }] }),
  ]);
  moveBase(repo, { "coupon.js": "function applyCoupon(cart) {\n  return null;\n}\n" });
  expect((await review()).passes).toEqual(["judge"]);
  expect(await review()).toMatchObject({ passes: [], report: { verdict: "has_blockers" } });
});

test("taking the file's change back fixes its finding without a model", async () => {
  const { repo, review } = await reviewedOnce();
  repo.commit({ "a.js": numberedFile(100) });
  expect(await review()).toMatchObject({ passes: [], report: { verdict: "clean", fixed: [{ path: "a.js" }] } });
});

test("a dismissal sticks in other words, after a move to another file, and through a full review", async () => {
  const { repo, model, review, first } = await reviewedOnce();
  review.state.memory = dismiss(review.state.memory, [first.report.findings[0].id]);
  repo.commit({ "a.js": numberedFile(100), "c.js": `start();\n${BAD}\n` });
  const reworded = {
    path: "c.js",
    line: 2,
    quote: BAD,
    category: "security",
    title: "Quite another thing",
    message: "Nothing alike.",
  };
  model.script.finder = () => [record(reworded), submit()];
  for (const settings of [{}, { fullReview: true }]) {
    const { report, passes, requests } = await review(settings);
    expect(passes).toEqual(["finder"]);
    expect(requests[0].task).toContain("c.js:2 (a maintainer dismissed it)");
    expect(report).toMatchObject({ verdict: "clean", dismissed: [{ path: "c.js", line: 2 }] });
  }
});

test.each([{ model: "another" }, { instructions: "Mind the rounding." }, { skills: "security" }, { fullReview: true }])(
  "%o reviews afresh",
  async (settings) => {
    const { review } = await reviewedOnce([]);
    expect((await review(settings)).requests.map(filesIn)).toEqual([["a.js", "b.js"]]);
  },
);

test("a model-free run does not count as a review, nor erase one", async () => {
  const { repo, review } = await reviewedOnce();
  repo.commit({ "b.js": numberedFile(100, { 5: "later();" }, "other") });
  expect((await review({ hygieneOnly: true })).passes).toEqual([]);
  const { report, requests } = await review();
  expect(requests.map(filesIn)).toEqual([["b.js"]]);
  expect(report.verdict).toBe("has_blockers");
});

test("a failing test stays open through a run without tests, and is fixed when they pass", async () => {
  const { review } = await reviewedOnce([]);
  expect((await review({ testCommand: "exit 1" })).report.verdict).toBe("has_blockers");
  expect((await review()).report.verdict).toBe("has_blockers");
  expect((await review({ testCommand: "exit 0" })).report.verdict).toBe("clean");
});
