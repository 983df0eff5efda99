import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "@jest/globals";
import { settingEntries } from "../src/config/settings.ts";
import { contentsOf } from "./support/folder.ts";
import { MODEL_KEY, record, startModel, submit } from "./support/model-server.ts";
import { bareEnv, createChange, createRepo, numberedFile, tempDir } from "./support/repo.ts";
import { entryPoint, projectRoot, reviewJson, runCli } from "./support/run.ts";

const posixTest = process.platform === "win32" ? test.skip : test;
const CONFLICT = [`${"<".repeat(7)} ours`, "a();", "=".repeat(7), "b();", `${">".repeat(7)} theirs`, ""].join("\n");
const smallChange = () =>
  createChange({ "src/a.js": numberedFile(20) }, { "src/a.js": numberedFile(20, { 10: "bug();" }) });

describe("usage", () => {
  test("--help lists every setting that is a flag, and no key", async () => {
    const { code, stdout } = await runCli(["--help"]);
    expect(code).toBe(0);
    for (const { name } of settingEntries("flag")) expect(stdout).toContain(`--${name}`);
    expect(stdout).not.toContain("--api-key");
  });

  test.each([
    [["--stagd"], /unknown option '--stagd'.*--staged/],
    [["--max-comments", "many"], /max-comments must be a number/],
    [["--staged", "--head", "HEAD"], /cannot be used with/],
    [["--post"], /--post needs --pr/],
    [["--pr", "seven"], /whole number/],
    [["--base", ""], /It is empty/],
    [["audit", "--base", "main"], /--base does not go with "audit"/],
    [["fix", "--dry-run"], /--dry-run does not go with "fix"/],
    [["fix", "--max-passes", "2"], /needs --recursive/],
    [["merge"], /missing required argument/],
    [["--cwd", "nowhere"], /"nowhere" is not a folder/],
    [[`--api-key=${MODEL_KEY}`], /never a flag/],
  ])("%j is exit 2, with one message and an incomplete report", async (args, message) => {
    const { code, report, stderr } = await reviewJson(args, { cwd: tempDir() });
    expect([code, report.verdict]).toEqual([2, "incomplete"]);
    expect(stderr).toBe(`cline-review: ${report.problems[0].message}\n`);
    expect(stderr).toMatch(message);
    expect(stderr).not.toContain(MODEL_KEY);
  });

  test("a missing key is told once, and never reads as clean", async () => {
    const { code, stdout, stderr } = await runCli([], { cwd: smallChange().dir });
    expect(code).toBe(2);
    expect((stdout + stderr).split("REVIEW_API_KEY")).toHaveLength(2);
    expect(stdout).toMatch(/incomplete/i);
  });

  test("a misspelt or nested key in the config is named before any model call", async () => {
    const repo = smallChange();
    const model = await startModel();
    for (const config of ["exlude: [docs]\n", "review:\n  ignore: [docs]\n"]) {
      repo.write({ ".cline-review/config.yml": config });
      const result = await runCli([], { cwd: repo.dir, env: model.env });
      expect(result).toEqual({
        code: 2,
        stdout: "",
        stderr: expect.stringMatching(/unknown key.*Did you mean "exclude"/),
      });
    }
    expect(model.requests).toEqual([]);
  });
});

describe("output", () => {
  test("piped text has the code and a path from the current folder, and no escapes; other formats agree", async () => {
    const repo = smallChange();
    const finding = {
      path: "src/a.js",
      line: 10,
      quote: "bug();",
      title: "Bad\u001b[31m call",
      message: `Leaks ${MODEL_KEY}.\n::error::x\u202e`,
      suggestion: "good();",
    };
    const model = await startModel({ finder: () => [record(finding), submit()] });
    const options = { cwd: join(repo.dir, "src"), env: model.env };

    const { code, stdout, stderr } = await runCli(["--fail-on", "warning"], options);

    expect(code).toBe(1);
    expect(stdout).toMatch(/^#1 warning \(bug\) Bad.* call\n {3}a\.js:10\n/);
    expect(stdout).toContain("      9 | const value9 = 9;\n   > 10 | bug();\n");
    expect(stdout).toContain("+ good();");
    expect(stderr).toContain("Reviewing 1 file");
    for (const unwanted of ["\u001b", "\u202e", MODEL_KEY]) expect(stdout + stderr).not.toContain(unwanted);
    expect(stdout + stderr).not.toMatch(/^\s*::/m);

    const out = tempDir();
    const sarif = await runCli(["--format", "SARIF", "--output-dir", out], options);
    expect(JSON.parse(sarif.stdout)).toEqual(JSON.parse(readFileSync(join(out, "report.sarif"), "utf8")));
    expect(JSON.parse(sarif.stdout).runs[0].results).toHaveLength(1);
    expect((await runCli(["--format", "markdown"], options)).stdout.trim()).toBe(
      readFileSync(join(out, "summary.md"), "utf8").trim(),
    );

    await runCli(["--base", "nowhere", "--output-dir", out], options);
    expect(JSON.parse(readFileSync(join(out, "report.json"), "utf8")).verdict).toBe("incomplete");
  });

  posixTest("Ctrl-C prints what was found so far", async () => {
    const started = Promise.withResolvers();
    const model = await startModel({
      finder: () => [record({ path: "src/a.js", line: 10, quote: "bug();" }), submit()],
      judge: async () => void (await started.promise).kill("SIGINT"),
    });
    const { code, stdout, stderr } = await runCli([], {
      cwd: smallChange().dir,
      env: model.env,
      onStart: started.resolve,
    });
    expect(code).toBe(2);
    expect(stdout).toMatch(/unverified.*\n.*src\/a\.js:10/);
    expect(stderr.match(/interrupted/g)).toHaveLength(1);
  });

  test("a closed pipe is no crash, and the exit code still tells the verdict", async () => {
    const repo = createChange({ "a.js": "a();\n" }, { "a.js": CONFLICT });
    const child = spawn(process.execPath, [entryPoint("cli"), "--hygiene-only", "--fail-on", "blocker"], {
      cwd: repo.dir,
      env: bareEnv,
    });
    child.stdout.destroy();
    expect(await Promise.all([text(child.stderr), once(child, "close")])).toEqual(["", [1, null]]);
  });

  test("--plan needs no key and leaves no state", async () => {
    const repo = smallChange();
    repo.write({ "yarn.lock": "a\n" });
    const before = contentsOf(repo.dir);
    const { code, stdout } = await runCli(["--plan"], { cwd: repo.dir });
    expect(code).toBe(0);
    expect(stdout).toMatch(/Partition 1: .*tokens.*\n +src\/a\.js[\s\S]*yarn\.lock \(lock file\)[\s\S]*Estimate/);
    expect(contentsOf(repo.dir)).toEqual(before);
  });

  test.each([
    [[], 0, /add --provider for the cost/],
    [["--provider", "anthropic"], 0, /about \$0\.\d\d/],
    [["--hygiene-only"], 0, /0 calls.*no known price/],
    [["--provider", "ollama"], 2, /needs "model"/],
  ])("--plan %j gives the cost, or says what is missing", async (args, code, said) => {
    const run = await runCli(["--plan", ...args], { cwd: smallChange().dir });
    expect([run.code, run.stdout + run.stderr]).toEqual([code, expect.stringMatching(said)]);
  });
});

test("a cap too low for one call does not advise running again", async () => {
  const { env } = await startModel();
  const { report } = await reviewJson(["--price", "1000,1000", "--max-cost", "0.01"], { cwd: smallChange().dir, env });
  expect(report.problems).toMatchObject([{ kind: "cost", message: expect.stringMatching(/too low for one call/) }]);
});

test("merge joins shards, and a missing one makes the result incomplete", async () => {
  const repo = createChange({ "x.js": "x();\n" }, { "a/a.js": CONFLICT, "b/b.js": CONFLICT });
  const [cwd, folders] = [repo.dir, [tempDir(), tempDir()]];
  await Promise.all(
    folders.map((dir, i) => runCli(["--hygiene-only", "--shard", `${i + 1}/2`, "--output-dir", dir], { cwd })),
  );
  const whole = await reviewJson(["--hygiene-only"], { cwd });

  const merged = await reviewJson(["merge", folders[0], join(folders[1], "report.json"), "--fail-on", "blocker"], {
    cwd,
  });

  expect([merged.code, merged.report.findings]).toEqual([1, whole.report.findings]);
  expect(await reviewJson(["merge", folders[0]], { cwd })).toMatchObject({
    code: 2,
    report: { verdict: "incomplete" },
  });
  expect(await runCli(["merge", "x.js"], { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining("x.js") });
});

describe("init and skills", () => {
  test("init writes the example workflow, a config that works and a skill that is off until it is filled in", async () => {
    const repo = createRepo({ "src/a.js": "a();\n" });
    const options = { cwd: join(repo.dir, "src") };
    const read = (path) => readFileSync(join(repo.dir, path), "utf8");
    expect((await runCli(["init"], options)).code).toBe(0);
    expect(read(".github/workflows/cline-review.yml")).toBe(
      readFileSync(join(projectRoot, "examples/review.yml"), "utf8"),
    );
    expect((await runCli(["skills"], options)).stdout).toMatch(
      /^on +review-guidelines[\s\S]*^off +security[\s\S]*^off +incidents .*not sent/m,
    );

    repo.write({
      ".cline-review/config.yml": read(".cline-review/config.yml").replace(/^# (?=[a-z-]+:)/gm, ""),
      ".cline-review/skills/incidents.md": `${read(".cline-review/skills/incidents.md")}\nA retry charged twice.\n`,
    });
    const { report: skills } = await reviewJson(["skills"], options);
    expect(skills.flatMap(({ name, on }) => (on ? name : []))).toEqual([
      "review-guidelines",
      "security",
      "test-review",
      "incidents",
    ]);
  });

  test("init overwrites nothing", async () => {
    const repo = createRepo({
      ".cline-review/config.yaml": "max-comments: 3\n",
      ".github/workflows/cline-review.yml": "mine\n",
    });
    const { stdout } = await runCli(["init"], { cwd: repo.dir });
    expect(stdout.match(/^Kept/gm)).toHaveLength(2);
    expect(repo.git("status", "--porcelain", "-uall")).toBe("?? .cline-review/skills/incidents.md");
  });
});
