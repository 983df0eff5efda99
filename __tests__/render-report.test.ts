import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { renderComment } from "../src/report/comment.ts";
import { writeResultFiles } from "../src/report/files.ts";
import { renderSummary } from "../src/report/markdown.ts";
import { renderSarif } from "../src/report/sarif.ts";
import { skippedReport, withFault } from "../src/report/verdict.ts";
import { coverageLine, headline, usageLine } from "../src/report/wording.ts";
import { files, finding, report } from "./render-samples.ts";
import { tempDir } from "./support/repo.ts";

const warning = (n, overrides = {}) =>
  finding({ id: `id${n}`, severity: "warning", title: `Warning ${n}.`, message: `Because ${n}.`, ...overrides });
const noModel = { model: undefined, usage: skippedReport("").usage };

function expectInOrder(text, parts) {
  const positions = parts.map((part) => text.indexOf(part));
  expect(parts.filter((part) => !text.includes(part))).toEqual([]);
  expect(positions).toEqual(positions.toSorted((a, b) => a - b));
}

test("a clean review is one line", () => {
  expect(renderSummary(report())).toBe(
    "✅ **No issues found.** <sub>cline-review · 3 files reviewed · `9c41e07` · 3 calls to some-model · " +
      "18K tokens in (9K cached), 950 out · \\$0.04</sub>",
  );
  expect(renderSummary(report({ notes: ["No report matches."] }))).toContain("No report matches.");
});

test.each([
  [report(noModel), "No model ran; the model-free checks found nothing"],
  [report({ ...noModel, problems: [{ kind: "withheld-key", message: "No key." }] }), "Review skipped: no model ran"],
  [report({ files: files(2, "unreviewed") }), "Review incomplete: 2 files not reviewed"],
  [withFault("The key is wrong."), "Review incomplete"],
  [withFault("Timed out.", report({ kind: "audit", findings: [finding()] })), "Audit incomplete: 1 blocker so far"],
  [skippedReport("It is a draft."), "Review skipped"],
])("what was not reviewed never looks clean (%#)", (given, words) => {
  const text = renderSummary(given);
  expect(headline(given)).toBe(words);
  expect(text.split("\n")[0]).toContain(words);
  expect(text).not.toMatch(/✅|No issues/);
  for (const { message } of given.problems) expect(text).toContain(message);
});

test("coverage and usage in words", () => {
  const mixed = report({ files: [...files(1200), ...files(2, "unchanged"), ...files(1, "skipped")] });
  expect(coverageLine(mixed)).toBe("1,200 of 1,203 files reviewed, 2 unchanged since the last review, 1 skipped");
  const costing = (cost) => usageLine(report({ usage: { ...mixed.usage, cost } })).split(" · ")[2];
  expect([null, 0, 0.001].map(costing)).toEqual(["cost unknown", "$0.00", "under $0.01"]);
});

test("a comment says how bad, what, why and how to fix it", () => {
  const text = renderComment(finding({ suggestion: "  return 0;" }), { oneClick: true });
  expectInOrder(text, [
    "The total is NaN",
    "blocker · bug · `3fa9c1d20b7e`",
    "subtracts it",
    "**Fix:**",
    "```suggestion",
  ]);
});

test("the summary leads with the worst finding and explains those without a comment", () => {
  const given = report({
    findings: [warning(1), finding(), warning(2, { unverified: true, side: "LEFT" })],
    overflow: [warning(3)],
    fixed: [warning(4)],
    dismissed: [warning(5)],
    files: [...files(1), ...files(300, "skipped", "generated")],
  });
  const text = renderSummary(given, { commentUrls: new Map([["id1", "https://a.example/(1)"]]) });
  expectInOrder(text, [
    "Review found 1 blocker, 3 warnings",
    "The total is NaN",
    "Coupons now reach checkout",
    "[`src/cart.js:12`](https://a.example/%281%29)",
    "(removed)",
    "Unverified",
    "Because 2.",
    "1 more finding",
    "Because 3.",
    "1 fixed",
    "1 dismissed",
    "generated (300)",
    "and 250 more",
    "1 of 301 files reviewed",
  ]);
  expect(text).not.toContain("Because 1.");
  expect(renderSummary(given, { inline: new Set(["id2"]) })).not.toContain("Because 2.");
});

test.each([65_000, 5000, 700])("%d bytes keep the worst finding and count the rest", (maxBytes) => {
  const overflow = Array.from({ length: 2000 }, (_, n) => warning(n, { message: "界".repeat(300) }));
  const given = report({ findings: [warning("x"), finding()], overflow, files: files(300, "skipped") });
  const text = renderSummary(given, { maxBytes, moreUrl: "https://a.example/run" });
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(maxBytes);
  expect(text).toContain("checkout subtracts it");
  const [, left] = /([\d,]+) findings did not fit.*https:\/\/a.example\/run/.exec(text);
  expect(Number(left.replace(",", "")) + text.match(/ · bug · /g).length).toBe(2002);
  expect(text.split("<details>")).toHaveLength(text.split("</details>").length);
});

test("SARIF meets the schema and GitHub's rules", () => {
  const schema = createRequire(import.meta.url)("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);
  const secret = warning(1, { check: "secret", category: "security", path: "my café/#1.js", message: "[a](b)" });
  const earlier = renderSarif(report({ findings: [finding(), warning(2, { category: "perf" })] })).runs[0];
  const given = report({ findings: [finding({ title: "In new words" })], overflow: [secret, warning(3, { line: 0 })] });
  const log = renderSarif(withFault("Timed out.", given), { category: "audit", carried: earlier.results });
  validate(log);
  expect(validate.errors).toBeNull();

  const [run] = log.runs;
  expect(run.automationDetails.id).toBe("audit/");
  expect([earlier, run].map(({ invocations }) => invocations[0].executionSuccessful)).toEqual([true, false]);
  expect(run.results.map((r) => `${r.ruleId} ${r.level} ${r.partialFingerprints.primaryLocationLineHash}`)).toEqual([
    "bug error 3fa9c1d20b7e",
    "security/secret warning id1",
    "perf warning id2",
  ]);
  expect(run.results[1].locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: "my%20caf%C3%A9/%231.js" },
    region: { startLine: 12, startColumn: 1, endLine: 12, endColumn: 33 },
  });
  expect(run.results[1].message.text).not.toContain("](");
  const text = { text: expect.stringMatching(/^.{1,1024}$/) };
  expect(run.tool.driver.rules).toMatchObject(
    ["bug", "perf", "security/secret"].map((id) => ({ id, shortDescription: text, fullDescription: text, help: text })),
  );
});

test("the result files are written, or the error names the setting", async () => {
  const dir = join(tempDir(), "new", "out");
  const { reportPath } = await writeResultFiles(dir, report(), [{ a: 1 }, { b: "\n" }]);
  expect(readdirSync(dir).sort()).toEqual(["journal.jsonl", "report.json", "report.sarif", "summary.md"]);
  expect(JSON.parse(readFileSync(reportPath, "utf8"))).toEqual(report());
  expect(readFileSync(join(dir, "journal.jsonl"), "utf8")).toBe('{"a":1}\n{"b":"\\n"}\n');
  await expect(writeResultFiles(reportPath, report(), [])).rejects.toThrow(/Could not write.*output-dir/);
});
