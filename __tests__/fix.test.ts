import { execSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { buildShop } from "../demo/shop.ts";
import { MASK } from "../src/secrets/secrets.ts";
import { contentsOf } from "./support/folder.ts";
import { call, judgeBy, record, startModel, submit } from "./support/model-server.ts";
import { bareEnv, createChange, createRepo, repoAt, tempDir } from "./support/repo.ts";
import { reviewJson, runCli } from "./support/run.ts";

const posixTest = process.platform === "win32" ? test.skip : test;
const edit = (path, old_text, new_text) => call("edit_file", { path, old_text, new_text });
const done = call("submit_fix", { summary: "Repaired." });
const read = (repo, path) => readFileSync(join(repo.dir, path), "latin1");
const workTreeOf = (repo) => contentsOf(repo.dir, /^\.git[\\/](?!index$|HEAD$|refs|objects)/);
const passesOf = (model) => model.take().map(({ pass }) => pass);
const node = (code) => `"${process.execPath}" -e "${code}"`;

/** Flags the line of a.js that calls bugN(), and confirms it for as long as that very call is there. */
function bugHunter(repo, fix) {
  const current = () => /bug\d+\(\);/.exec(read(repo, "a.js"))?.[0];
  return startModel({
    finder: () => [
      ...(current() ? [record({ path: "a.js", line: 1, quote: current(), title: `Calls ${current()}` })] : []),
      submit(),
    ],
    judge: judgeBy(({ text }) => text.includes(`Calls ${current()}`)),
    fix: fix ?? (() => [edit("a.js", current(), "fine();"), done]),
  });
}
const buggyRepo = (more = {}) => createChange({ "a.js": "start();\n", ...more }, { "a.js": "bug1();\n" });

function undo({ undoCommand }, cwd) {
  execSync(undoCommand, { cwd, env: bareEnv, stdio: "pipe" });
}

describe("fix --recursive", () => {
  test("repairs the shop in the helper, reviews the result, and can be undone", async () => {
    const shop = repoAt(tempDir());
    buildShop(shop.dir);
    const isBroken = () => !read(shop, "src/discounts.js").includes("Math.min");
    const finding = record({
      path: "src/checkout.js",
      line: 11,
      quote: "const discount = coupon ? discountFor(coupon, subtotal) : 0;",
      severity: "blocker",
      evidence: [{ path: "src/discounts.js", start_line: 1, end_line: 5 }],
    });
    const model = await startModel({
      finder: () => (isBroken() ? [finding, submit()] : [submit()]),
      judge: judgeBy(isBroken),
      fix: () => [edit("src/discounts.js", "  }\n}", "  }\n  return Math.min(offer.value, cents);\n}"), done],
    });
    const options = { cwd: join(shop.dir, "test"), env: model.env };
    const before = workTreeOf(shop);
    await runCli([], options);
    model.take();

    const { code, stdout } = await runCli(["fix", "--recursive", "--fail-on", "warning"], options);

    expect(code).toBe(0);
    expect(model.requests[0]).toMatchObject({ pass: "fix", task: expect.stringContaining("offer.type") });
    expect(stdout).toContain("+  return Math.min(offer.value, cents);");
    expect(stdout).toContain("No judged blocker or warning is left");
    expect(shop.git("status", "--porcelain")).toBe(" M src/discounts.js");
    model.take();
    expect((await reviewJson([], options)).report).toMatchObject({ verdict: "clean", usage: { calls: 0 } });
    undo({ undoCommand: /To undo:\n(.*)/.exec(stdout)[1] }, options.cwd);
    expect(contentsOf(shop.dir, /^\.git/)).toEqual(
      Object.fromEntries(Object.entries(before).filter(([path]) => !path.startsWith(".git"))),
    );
  });

  test("stops at --max-passes, and its undo patch spares what the user changed between passes", async () => {
    const repo = createChange({ "a.js": "start();\n" }, { "a.js": `bug1();\n${"more();\n".repeat(9)}mine();\n` });
    let count = 1;
    const model = await bugHunter(repo, () => [edit("a.js", `bug${count}`, `bug${++count}`), done]);
    const userEdit = node(
      "f='a.js';t=fs.readFileSync(f,'utf8');if(t.includes('bug2'))fs.writeFileSync(f,t.replace('mine','yours'))",
    );

    const { code, report } = await reviewJson(
      ["fix", "--recursive", "--max-passes", "2", "--fail-on", "warning", "--test-command", userEdit],
      { cwd: repo.dir, env: model.env },
    );

    expect([code, report.fix.stopped, report.fix.passes.length]).toEqual([1, "max-passes", 2]);
    expect(report.usage.calls).toBe(model.requests.length);
    undo(report.fix, repo.dir);
    expect(read(repo, "a.js")).toBe(`bug1();\n${"more();\n".repeat(9)}yours();\n`);
  });

  test("stops when a pass makes no progress", async () => {
    const repo = buggyRepo({ "b.js": "b();\n" });
    const model = await bugHunter(repo, () => [edit("b.js", "();", "b();"), done]);
    const { report } = await reviewJson(["fix", "--recursive"], { cwd: repo.dir, env: model.env });
    expect([report.verdict, report.fix.stopped, report.fix.passes.length]).toEqual([
      "needs_attention",
      "no-progress",
      1,
    ]);
  });

  test("has one cost cap for all its reviews and passes", async () => {
    const repo = buggyRepo();
    let count = 1;
    const model = await bugHunter(repo, () => [edit("a.js", `bug${count}`, `bug${++count}`), done]);
    const args = ["fix", "--recursive", "--max-passes", "50", "--price", "10,0", "--max-cost", "0.3"];
    const { report } = await reviewJson(args, { cwd: repo.dir, env: model.env });
    const spent = model.requests.reduce((sum, { usage }) => sum + usage.prompt_tokens / 100_000, 0);
    expect(report).toMatchObject({ verdict: "incomplete", problems: [{ kind: "cost" }], fix: { stopped: "failed" } });
    expect(report.fix.passes.length).toBeGreaterThan(0);
    expect(spent).toBeLessThanOrEqual(0.3);
    expect(report.usage.cost).toBeCloseTo(spent);
  });
});

describe("edits", () => {
  posixTest(
    "keep line ends, encodings and modes, and are undone byte for byte whatever git would convert",
    async () => {
      const files = {
        "crlf.js": "\xEF\xBB\xBFold();\r\nend();",
        "lf.js": "old();  \n",
        "forced.bat": "old();\n",
        'sub/la tin "é".py': "# caf\xE9\nold();\n",
      };
      const bytes = Object.fromEntries(
        Object.entries(files).map(([path, text]) => [path, Buffer.from(text, "latin1")]),
      );
      const repo = createRepo();
      for (const setting of ["core.autocrlf true", "apply.whitespace fix", "diff.noprefix true"])
        repo.git("config", ...setting.split(" "));
      repo.commit({ ...bytes, ".gitattributes": "*.bat eol=crlf\n*.js text\n" });
      repo.write({ "a.js": "bug1();\n" });
      chmodSync(join(repo.dir, "lf.js"), 0o755);
      const model = await bugHunter(repo, () => [
        ...Object.keys(files).map((path) => edit(path, "old();", "one();\ntwo();")),
        done,
      ]);
      const before = workTreeOf(repo);

      const { report } = await reviewJson(["fix"], { cwd: join(repo.dir, "sub"), env: model.env });

      expect(report.fix.stopped).toBe("applied");
      expect(Object.keys(files).map((path) => read(repo, path))).toEqual([
        "\xEF\xBB\xBFone();\r\ntwo();\r\nend();",
        "one();\ntwo();  \n",
        "one();\ntwo();\n",
        "# caf\xE9\none();\ntwo();\n",
      ]);
      expect(statSync(join(repo.dir, "lf.js")).mode & 0o777).toBe(0o755);
      undo(report.fix, join(repo.dir, "sub"));
      expect(workTreeOf(repo)).toEqual(before);
    },
  );

  posixTest(
    "never reach .git, another folder, a link, an ignored or changed file, and never write a mask",
    async () => {
      const outside = repoAt(tempDir());
      outside.write({ "x.js": "old();\n" });
      const repo = buggyRepo({ ".gitignore": ".env\n", "busy.js": "old();\n" });
      repo.write({ ".env": "old();\n" });
      symlinkSync(join(outside.dir, "x.js"), join(repo.dir, "link.js"));
      symlinkSync(outside.dir, join(repo.dir, "linked"));
      const attempts = [
        [edit(".git/config", "[core]", "[x]"), /git directory/],
        [edit(".GIT/config", "[core]", "[x]"), /git directory/],
        [edit(join(outside.dir, "x.js"), "old", "new"), /not a path inside/],
        [edit("../x.js", "old", "new"), /not a path inside/],
        [edit("link.js", "old", "new"), /symbolic link/],
        [edit("linked/x.js", "old", "new"), /symbolic link/],
        [edit(".env", "old", "new"), /no part of the reviewed code/],
        [edit("busy.js", "old", "new"), /changed meanwhile/],
        [edit("a.js", "bug1()", `use("${MASK}")`), /masked secret/],
      ];
      let before = {};
      const model = await bugHunter(repo, ({ turn }) => {
        if (turn > 1) return [done];
        repo.write({ "busy.js": "old();\nmine();\n" });
        before = { ...workTreeOf(repo), config: read(repo, ".git/config") };
        return [...attempts.map(([attempt]) => attempt), done];
      });

      const { report } = await reviewJson(["fix"], { cwd: repo.dir, env: model.env });

      expect(model.requests.at(-1).toolResults.slice(0, -1)).toEqual(
        attempts.map(([, reason]) => expect.stringMatching(reason)),
      );
      expect(report.fix).toEqual({ stopped: "no-progress", passes: [{ summary: "Repaired.", diff: "", files: [] }] });
      expect({ ...workTreeOf(repo), config: read(repo, ".git/config") }).toEqual(before);
      expect(read(outside, "x.js")).toBe("old();\n");
    },
  );
});

describe("a pass is written whole or not at all", () => {
  test("when it breaks passing tests, unlike tests that failed before", async () => {
    const repo = buggyRepo();
    const model = await bugHunter(repo);
    const fix = (command) => reviewJson(["fix", "--test-command", command], { cwd: repo.dir, env: model.env });
    const before = workTreeOf(repo);

    const broken = await fix(node("assert.match(fs.readFileSync('a.js','utf8'),/bug1/)"));
    expect(broken.report.fix).toMatchObject({
      stopped: "rolled-back",
      passes: [{ rolledBack: expect.stringMatching(/passed before/) }],
    });
    expect(broken.report.fix).not.toHaveProperty("undoPatch");
    expect(workTreeOf(repo)).toEqual(before);

    const failing = await fix(node("process.exit(1)"));
    expect(failing.report.notes.join()).toMatch(/failed before the edits too/);
    expect(read(repo, "a.js")).toBe("fine();\n");
  });

  test("when the model fails midway, or a file changes before the pass ends", async () => {
    const repo = buggyRepo({ "b.js": "b();\n" });
    const edits = [edit("a.js", "bug1", "fine"), edit("b.js", "b(", "c(")];
    const model = await bugHunter(repo, ({ turn }) => (turn === 1 ? edits : { status: 401 }));
    const options = { cwd: repo.dir, env: model.env };
    expect(await reviewJson(["fix"], options)).toMatchObject({
      code: 2,
      report: { verdict: "incomplete", findings: [{ path: "a.js" }] },
    });

    model.script.fix = ({ turn }) => {
      if (turn === 1) return edits;
      repo.write({ "b.js": "mine();\n" });
      return [done];
    };
    const { code, stderr } = await runCli(["fix"], options);
    expect([code, stderr]).toEqual([2, expect.stringContaining("b.js changed meanwhile")]);
    expect([read(repo, "a.js"), read(repo, "b.js")]).toEqual(["bug1();\n", "mine();\n"]);
  });

  posixTest("when it is interrupted during its tests", async () => {
    const repo = buggyRepo();
    const model = await bugHunter(repo);
    const command = node("if(fs.readFileSync('a.js','utf8').includes('fine'))setInterval(Date,1000)");
    const onStart = (child) =>
      child.stderr.on("data", (data) => /^Running the tests$/m.test(data) && child.kill("SIGINT"));
    const { code, report } = await reviewJson(["fix", "--test-command", command], {
      cwd: repo.dir,
      env: model.env,
      onStart,
    });
    expect([code, report.fix.passes[0].rolledBack]).toEqual([2, expect.stringMatching(/interrupted/)]);
    expect(read(repo, "a.js")).toBe("bug1();\n");
  });
});

describe("what is fixed", () => {
  test("the findings of an audit or a staged review, without paying for them again", async () => {
    const repo = createRepo({ "a.js": "bug1();\n" });
    const model = await bugHunter(repo);
    const options = { cwd: repo.dir, env: model.env };
    for (const review of [["audit", "a.js", "--skills", "security"], ["--staged"]]) {
      await runCli(review, options);
      model.take();
      await runCli(["fix"], options);
      expect([passesOf(model), read(repo, "a.js")]).toEqual([["fix"], "fine();\n"]);
      repo.write({ "a.js": "bug2();\n" });
      repo.git("add", "a.js");
    }
  });

  test("the branch's findings, after a commit hook found nothing in other files", async () => {
    const repo = buggyRepo();
    const model = await bugHunter(repo);
    const options = { cwd: repo.dir, env: model.env };
    await runCli([], options);
    repo.write({ "notes.txt": "hello\n" });
    repo.git("add", "-A");
    model.script.finder = () => [submit()];
    await runCli(["--staged"], options);
    repo.commit();
    await runCli(["fix"], options);
    expect(read(repo, "a.js")).toBe("fine();\n");
  });

  test("a folder that is no repository, with the undo patch elsewhere", async () => {
    const folder = repoAt(tempDir());
    folder.write({ "a.js": "bug1();\n" });
    const options = { cwd: folder.dir, env: { ...(await bugHunter(folder)).env, TMPDIR: tempDir() } };
    expect((await runCli(["fix"], options)).stderr).toContain("fix --audit");
    const { report } = await reviewJson(["fix", "--audit", "--recursive"], options);
    expect([report.verdict, Object.keys(contentsOf(folder.dir)), existsSync(report.fix.undoPatch)]).toEqual([
      "clean",
      ["a.js"],
      true,
    ]);
    undo(report.fix, folder.dir);
    expect(read(folder, "a.js")).toBe("bug1();\n");
  });

  test("never a finding that the judge did not confirm", async () => {
    const repo = buggyRepo();
    const model = await bugHunter(repo);
    model.script.judge = () => ({ status: 404 });
    const { code, report } = await reviewJson(["fix"], { cwd: repo.dir, env: model.env });
    expect([code, report.findings[0].unverified, report.fix.passes]).toEqual([2, true, []]);
    expect(passesOf(model)).not.toContain("fix");
  });
});
