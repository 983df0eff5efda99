import { existsSync, readFileSync } from "node:fs";
import { createConnection } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import { gatherEvidence } from "../src/checks/evidence.ts";
import { runTests } from "../src/checks/test-command.ts";
import { MASK, Secrets } from "../src/secrets/secrets.ts";
import { githubToken } from "./secrets-samples.ts";
import { changeOf } from "./support/change.ts";
import { createChange, numberedFile, repoAt, tempDir } from "./support/repo.ts";

// Written by the real tools for a tiny project with these files, with its folder renamed to a runner's.
const fixture = (name) => readFileSync(join(import.meta.dirname, "fixtures", "reports", name), "utf8");
const project = Object.fromEntries(
  ["src/total.js", "src/broken.js", "src/total.test.js", "prices.py", "tests/test_prices.py", "cart/cart_test.go"].map(
    (path, index) => [path, numberedFile(12, {}, `file${index}x`)],
  ),
);
const never = new AbortController().signal;

async function gather(repo, settings, scope = {}, signal = never) {
  const evidence = await gatherEvidence(
    await changeOf(repo, {}, scope),
    { reports: [], timeout: 60, ...settings },
    signal,
  );
  const found = evidence.findings.map(({ check, path, line }) => `${check} ${path}:${line}`);
  return { ...evidence, found, told: evidence.observations.map(({ text }) => text).join("\n") };
}

const whole = createChange({ "README.md": "Shop\n" }, project);

test.each([
  ["jest.xml", ["test-failure src/total.js:3"], ["zero is not defined", "total rounds"]],
  ["pytest.xml", ["test-failure tests/test_prices.py:7"], ["ZeroDivisionError", "test_weights"]],
  ["go-junit-report.xml", ["test-failure cart/cart_test.go:7"], ["size is 1, want 2", "TestLater"]],
  ["gotestsum.xml", ["test-failure cart/cart_test.go:7"], ["size is 1, want 2\n", "TestLater"]],
  ["eslint.sarif", ["linter src/total.js:3", "linter src/broken.js:1"], ["Do not repeat", "eqeqeq", "Parsing error"]],
  ["ruff.sarif", ["linter prices.py:1"], ["F401", "imported but unused"]],
])("reads %s, also with a BOM and CRLF or from Windows", async (name, found, told) => {
  const text = fixture(name);
  const windows = text
    .replaceAll("file:///home/runner/work", "file:///D:/my%20work")
    .replaceAll(/\(\/home.*\)/g, (frame) => frame.replace("/home", "D:").replaceAll("/", "\\"));
  whole.write({ "out/plain": text, "out/saved": `\uFEFF\r\n${text.replaceAll("\n", "\r\n")}`, "out/windows": windows });
  const plain = await gather(whole, { reports: ["out/plain"] });
  expect(plain.found).toEqual(found);
  for (const words of told) expect(plain.told).toContain(words);
  expect(plain.told).not.toContain("node_modules");
  expect(await gather(whole, { reports: ["./out/sav*"] })).toEqual(plain);
  expect((await gather(whole, { reports: ["out\\windows"] })).found).toEqual(found);
});

test("a linter counts on changed lines only, and a failure counts anywhere", async () => {
  const repo = createChange(project, { "src/total.js": project["src/total.js"].replace("= 9", "= 90") });
  const untied = '<testsuite><testcase name="boots"><error message="no database"/></testcase></testsuite>';
  repo.write({ "a.sarif": fixture("eslint.sarif"), "a.xml": fixture("gotestsum.xml"), "b.xml": untied });
  const { found, notes, findings } = await gather(repo, { reports: ["*.{xml,sarif}", "a.xml"] });
  expect(found).toEqual(["test-failure cart/cart_test.go:7", "test-failure src/total.js:9"]);
  expect(findings[1].message).toMatch(/no database.*not this line/s);
  expect(notes).toEqual([]);
});

test("lines of the test merge are mapped to the head", async () => {
  const lines = numberedFile(30);
  const repo = createChange({ "src/total.js": lines }, { "src/total.js": lines.replace("= 20;", "= zero;") });
  repo.git("checkout", "-q", "main");
  repo.commit({ "src/total.js": numberedFile(5, {}, "top") + lines });
  repo.git("merge", "-q", "feature", "-m", "Test merge");
  const at = (line) => fixture("eslint.sarif").replaceAll('"startLine": 3', `"startLine": ${line}`);
  repo.write({ "hit.sarif": at(25), "miss.sarif": at(20) });
  const scope = { workTree: { dir: repo.dir, tree: repo.git("rev-parse", "HEAD") } };
  const { found, notes } = await gather(repo, { reports: ["hit.sarif"] }, scope);
  expect(found).toEqual(["linter src/total.js:20"]);
  expect(notes).toEqual(["1 linter warning on changed lines: `ESLint eqeqeq` at src/total.js:20."]);
  expect((await gather(repo, { reports: ["miss.sarif"] }, scope)).found).toEqual([]);
});

test("a missing or broken report is named, and the others are read", async () => {
  const cut = (name) => fixture(name).slice(0, 400);
  whole.write({
    "bad/a.xml": cut("jest.xml"),
    "bad/b.sarif": cut("ruff.sarif"),
    "bad/c.json": "{}",
    "bad/d.xml": "<coverage/>",
    "bad/e.xml": "",
    "bad/good.sarif": fixture("ruff.sarif"),
  });
  const { found, notes } = await gather(whole, { reports: ["none.xml", "bad/*"] });
  expect(found).toEqual(["linter prices.py:1"]);
  const causes = [
    /matches `none.xml`/,
    /a.xml.*XML is broken/,
    /b.sarif.*JSON is broken/,
    /not SARIF/,
    /not JUnit/,
    /empty/,
  ];
  expect(notes).toEqual(causes.map((cause) => expect.stringMatching(cause)));
});

test("the command runs before reports are read, and its failure is a finding only once", async () => {
  const repo = createChange({ "a.txt": "" }, project);
  repo.write({
    "source.txt": fixture("jest.xml"),
    "report.cjs": 'require("fs").copyFileSync("source.txt", "junit.xml"); process.exit(1);',
    "fail.cjs": `console.error("leaked ${githubToken()}"); process.exit(3);`,
  });
  const reported = await gather(repo, { testCommand: "node report.cjs", reports: ["junit.xml"] });
  expect(reported.found).toEqual(["test-failure src/total.js:3"]);
  const { findings, told } = await gather(repo, { testCommand: "node fail.cjs" });
  expect(findings).toMatchObject([{ severity: "blocker", title: "The test command failed" }]);
  expect(told).toContain(`leaked ${MASK}`);
  expect((await gather(repo, { testCommand: "node -v" })).found).toEqual([]);
});

test("a refused command does not run", async () => {
  const marker = join(tempDir(), "ran");
  const scope = { workTree: { refusal: "this is a fork's code." } };
  const { notes } = await gather(whole, { testCommand: `echo x > "${marker}"` }, scope);
  expect(notes).toEqual(["The tests did not run: this is a fork's code."]);
  expect(existsSync(marker)).toBe(false);
});

function run(files, options = {}) {
  const dir = tempDir();
  repoAt(dir).write(files);
  return {
    dir,
    done: runTests("node main.cjs", dir, { signal: never, seconds: 60, secrets: new Secrets(), ...options }),
  };
}

test("the command gets none of our keys, and only the end of its output is kept", async () => {
  const names = "INPUT_API-KEY REVIEW_API_KEY OPENAI_API_KEY GH_TOKEN ACTIONS_RUNTIME_TOKEN GITHUB_OUTPUT".split(" ");
  const added = {
    ...Object.fromEntries(names.map((name) => [name, "probe"])),
    COPY: "probe known-value",
    MINE: "probe",
  };
  const secrets = new Secrets();
  secrets.add("known-value");
  const original = { ...process.env };
  Object.assign(process.env, added);
  const script = 'console.log("x".repeat(5e6), Object.keys(process.env).filter((n) => /^probe/.test(process.env[n])))';
  const { done } = run({ "main.cjs": script }, { secrets });
  process.env = original;
  const { passed, output } = await done;
  expect(passed).toBe(true);
  expect(output).toMatch(/^\[earlier output left out\]\nx{7000,8000} \[ 'MINE' \]$/);
});

test.each(["signal", "limit"])("the %s ends the command and its children", async (cause) => {
  const controller = new AbortController();
  const files = {
    "main.cjs": 'require("child_process").fork("child.cjs");',
    "child.cjs": `process.on("SIGTERM", () => {});
      const server = require("net").createServer().listen(0, "127.0.0.1", () => {
        require("fs").writeFileSync("draft", String(server.address().port));
        require("fs").renameSync("draft", "port");
      });`,
  };
  const { dir, done } = run(files, { signal: controller.signal, seconds: cause === "limit" ? 4 : 60 });
  while (!existsSync(join(dir, "port"))) await sleep(20);
  const socket = createConnection(Number(readFileSync(join(dir, "port"), "utf8")), "127.0.0.1");
  const childGone = new Promise((resolve) => socket.on("error", () => {}).on("close", resolve));
  if (cause === "signal") controller.abort();
  expect(await done).toMatchObject({ passed: false, timedOut: cause === "limit" });
  await childGone;
});
