import { execFileSync } from "node:child_process";
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "@jest/globals";
import { contentsOf } from "./support/folder.ts";
import { filesIn, record, startModel, submit } from "./support/model-server.ts";
import { bareEnv, createChange, createRepo, numberedFile, repoAt, tempDir } from "./support/repo.ts";
import { entryPoint, reviewJson, runCli } from "./support/run.ts";

const check = (cwd, ...args) => reviewJson([...args, "--hygiene-only"], { cwd });
const pathsIn = async (cwd, ...args) => (await check(cwd, ...args)).report.files.map(({ path }) => path).sort();
const posixTest = process.platform === "win32" ? test.skip : test;
const unprivilegedTest = process.getuid?.() ? test : test.skip;
const CONFLICT = [`${"<".repeat(7)} ours`, "a();", "=".repeat(7), "b();", `${">".repeat(7)} theirs`, ""].join("\n");

async function expectRefusal(cwd, args, message) {
  const { code, report, stderr } = await check(cwd, ...args);
  expect([code, report.verdict]).toEqual([2, "incomplete"]);
  expect(report.problems.map((problem) => problem.message)).toEqual([expect.stringMatching(message)]);
  expect(stderr.trimEnd().split("\n")).toHaveLength(1);
}

function clone(source, ...options) {
  const repo = repoAt(tempDir());
  repo.git("clone", "-q", ...options, pathToFileURL(source.dir).href, ".");
  return repo;
}

describe("the default scope", () => {
  test("is the branch with its staged, unstaged and untracked work, and leaves the repository untouched", async () => {
    const repo = createChange(
      { ".gitignore": "*.log\n", "src/edited.js": "a();\n", "gone.js": "g();\n", "same.js": "s();\n" },
      { "committed.js": "c();\n" },
    );
    repo.git("checkout", "-q", "main");
    repo.commit({ "other.js": "o();\n" });
    repo.git("checkout", "-q", "feature");
    repo.write({ "staged.js": "st();\n" });
    repo.git("add", "staged.js");
    repo.write({ "src/edited.js": "b();\n", "gone.js": null, "src/new.js": "n();\n", "ignored.log": "x\n" });
    const [before, temp] = [contentsOf(repo.dir), tempDir()];

    const { report } = await reviewJson(["--hygiene-only"], {
      cwd: join(repo.dir, "src"),
      env: { TMPDIR: temp, TEMP: temp },
    });

    expect(report.files.map(({ path }) => path).sort()).toEqual([
      "committed.js",
      "gone.js",
      "src/edited.js",
      "src/new.js",
      "staged.js",
    ]);
    expect(await pathsIn(repo.dir, "--staged")).toEqual(["staged.js"]);
    expect(await pathsIn(repo.dir, "--base", "main", "--head", "feature")).toEqual(["committed.js"]);
    expect(contentsOf(repo.dir)).toEqual(before);
    expect(readdirSync(temp).filter((name) => /^cline-review-\w{6}$/.test(name))).toEqual([]);
  });

  test("on the default branch is what its upstream lacks, or else the uncommitted work", async () => {
    const origin = createRepo({ "a.js": "a();\n" });
    origin.git("branch", "-m", "release");
    const repo = clone(origin);
    repo.commit({ "unpushed.js": "u();\n" });
    repo.write({ "dirty.js": "d();\n" });
    expect(await pathsIn(repo.dir)).toEqual(["dirty.js", "unpushed.js"]);
    repo.git("checkout", "-q", "-b", "topic");
    expect(await pathsIn(repo.dir)).toEqual(["dirty.js", "unpushed.js"]);
    origin.write({ "local.js": "l();\n" });
    expect(await pathsIn(origin.dir)).toEqual(["local.js"]);
  });

  test("works in a linked worktree, on a detached head, in a bare repository and before the first commit", async () => {
    const repo = createChange({ "a.js": "a();\n" }, { "b.js": "b();\n" });
    const linked = repoAt(tempDir());
    repo.git("worktree", "add", "-q", "--detach", linked.dir, "feature");
    linked.write({ "c.js": "c();\n" });
    expect(await pathsIn(linked.dir)).toEqual(["b.js", "c.js"]);

    const bare = clone(repo, "--bare");
    expect(await pathsIn(bare.dir, "--base", "main", "--head", "feature")).toEqual(["b.js"]);
    await expectRefusal(bare.dir, [], /no work tree.*--head/);

    const unborn = createRepo();
    unborn.write({ "first.js": "f();\n", "second.js": "s();\n" });
    unborn.git("add", "first.js");
    expect(await pathsIn(unborn.dir)).toEqual(["first.js", "second.js"]);
    expect(await pathsIn(unborn.dir, "--staged")).toEqual(["first.js"]);
  });

  test("sees an edit that kept the file's size and time", async () => {
    const repo = createRepo();
    const time = new Date(Date.now() - 60_000);
    const stamp = (path) => utimesSync(join(repo.dir, path), time, time);
    repo.git("config", "core.trustctime", "false");
    repo.write({ "a.js": "a();\n" });
    stamp("a.js");
    repo.commit();
    repo.write({ "a.js": "b();\n" });
    stamp("a.js");
    stamp(".git/index");
    expect(await pathsIn(repo.dir)).toEqual(["a.js"]);
  });

  test("says that nothing was reviewed rather than that all is well", async () => {
    const repo = createChange({ "src/a.js": "a();\n" }, { "b.js": "b();\n" });
    for (const [args, words] of [
      [["--staged"], /nothing is staged/],
      [["src"], /no change in src.*audit/],
      [["--base", "feature"], /adds nothing to feature/],
    ]) {
      const { code, report } = await reviewJson(args, { cwd: repo.dir });
      expect([code, report.verdict, report.summary]).toEqual([0, "skipped", expect.stringMatching(words)]);
    }
  });

  test("does not take its own result files for the user's work", async () => {
    const repo = createChange({ "a.js": "a();\n" }, { "b.js": "b();\n" });
    await check(repo.dir, "--output-dir", "out");
    expect(readdirSync(join(repo.dir, "out")).sort()).toEqual([
      "journal.jsonl",
      "report.json",
      "report.sarif",
      "summary.md",
    ]);
    expect(await pathsIn(repo.dir, "--output-dir", "out")).toEqual(["b.js"]);
  });
});

describe("bases", () => {
  test.each(["fix/#12", "feat(ui)-x", "a+b", "T-1@x"])("a branch may be named %s", async (name) => {
    const repo = createChange({ "a.js": "a();\n" }, { "b.js": "b();\n" });
    repo.git("branch", name);
    repo.git("checkout", "-q", "-b", `${name}2`);
    repo.commit({ "c.js": "c();\n" });
    expect(await pathsIn(repo.dir, "--base", name, "--head", `${name}2`)).toEqual(["c.js"]);
  });

  test("a shallow clone is told how to get its history, and the advice works", async () => {
    const origin = createChange({ "a.js": "a();\n" }, { "b.js": "b();\n" });
    origin.commit({ "c.js": "c();\n" });
    origin.git("checkout", "-q", "main");
    const repo = clone(origin, "--depth=1", "--branch=feature");
    await expectRefusal(repo.dir, ["--base", "main"], /shallow.*git fetch --unshallow/);
    const { report } = await check(repo.dir);
    repo.git(.../"git (fetch [^"]+)"/.exec(report.problems[0].message)[1].split(" "));
    expect(await pathsIn(repo.dir)).toEqual(["b.js", "c.js"]);

    await expectRefusal(clone(origin, "--depth=1", "--no-single-branch", "--branch=feature").dir, [], /too shallow/);
    const alone = clone(origin, "--depth=1", "--branch=feature");
    alone.git("remote", "remove", "origin");
    await expectRefusal(alone.dir, [], /shallow clone.*--base/);
  });

  test("an unknown ref, unrelated history, a missing object and no repository each get one message", async () => {
    const repo = createChange({ "a.js": "a();\n" }, { "a.js": "b();\n" });
    await expectRefusal(repo.dir, ["--base", "mian"], /--base "mian" is not a branch/);
    await expectRefusal(repo.dir, ["--head=--output=x"], /--head "--output=x" is not a branch/);
    const unrelated = repo.git("commit-tree", "-m", "Alone", "HEAD^{tree}");
    await expectRefusal(repo.dir, ["--base", unrelated], /no history in common/);
    await expectRefusal(tempDir(), [], /not in a git repository.*audit/);

    const remove = (id) => rmSync(join(repo.dir, ".git/objects", id.slice(0, 2), id.slice(2)), { force: true });
    remove(repo.git("rev-parse", "main:a.js"));
    await expectRefusal(repo.dir, [], /lacks an object/);
    remove(repo.head);
    await expectRefusal(repo.dir, [], /cannot be read|missing object/);
  });
});

describe("what a work tree can hold", () => {
  posixTest("nested repositories, submodules and links are named as skipped", async () => {
    const library = createRepo({ "lib.js": "l();\n" });
    const repo = createRepo({ "a.js": "a();\n", "moved/in.js": "i();\n", file: "f\n" });
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.dir, "module");
    repo.commit();
    repoAt(join(repo.dir, "module")).commit({ "lib.js": "m();\n" });
    repo.git("init", "-q", "nested");
    rmSync(join(repo.dir, "moved"), { recursive: true });
    repo.write({ "a.js": "b();\n", "nested/inner.js": "i();\n", file: null, "file/now-a-folder.js": "n();\n" });
    symlinkSync("nowhere", join(repo.dir, "dangling"));
    symlinkSync("file", join(repo.dir, "moved"));

    const { code, report } = await check(repo.dir);

    const reasons = Object.fromEntries(report.files.map(({ path, reason }) => [path, reason]));
    expect(code).toBe(0);
    expect(reasons).toMatchObject({
      nested: "nested git repository",
      module: "submodule",
      dangling: "symbolic link",
      moved: "symbolic link",
    });
    expect(Object.keys(reasons)).toEqual(
      expect.arrayContaining(["a.js", "file", "file/now-a-folder.js", "moved/in.js"]),
    );
    expect(reasons).not.toHaveProperty(["nested/inner.js"]);
  });

  test("during a merge, conflict markers are found and the other side's work is left out", async () => {
    const repo = createChange({ "a.js": "start();\n" }, { "a.js": "ours();\n" });
    repo.git("checkout", "-q", "main");
    repo.commit({ "a.js": "theirs();\n", "other.js": "o();\n" });
    repo.git("checkout", "-q", "feature");
    expect(() => repo.git("merge", "main")).toThrow();

    const { report } = await check(repo.dir);
    expect(report.files.map(({ path }) => path)).toEqual(["a.js"]);
    expect(report.findings).toMatchObject([{ path: "a.js", line: 1, severity: "blocker" }]);
    await expectRefusal(repo.dir, ["--staged"], /a\.js has a merge conflict/);
  });

  unprivilegedTest("a read-only repository is reviewed, with a note that nothing is remembered", async () => {
    const repo = createRepo({ "a.js": "a();\n" });
    repo.write({ "a.js": CONFLICT });
    execFileSync("chmod", ["-R", "a-w", repo.dir]);
    const { code, report } = await check(repo.dir).finally(() => execFileSync("chmod", ["-R", "u+w", repo.dir]));
    expect([code, report.verdict, report.notes]).toEqual([
      0,
      "has_blockers",
      [expect.stringMatching(/not be remembered/)],
    ]);
  });

  unprivilegedTest("a file that cannot be read is an error, not a gap", async () => {
    const repo = createRepo({ "a.js": "a();\n" });
    repo.write({ "locked.js": "l();\n" });
    chmodSync(join(repo.dir, "locked.js"), 0);
    await expectRefusal(repo.dir, [], /work tree could not be read.*locked\.js/);
  });

  posixTest("odd names, encodings, line ends and git settings change no path or line", async () => {
    const names = ["my file.js", "café.js", 'say"hi".js', "tab\there.js", "b/x.js", "-dash.js", "[id].js"];
    const repo = createRepo({ "plain.js": numberedFile(30), "last.js": "one();\r\ntwo();", "data.gz": gzipSync("a") });
    repo.git("config", "diff.noprefix", "true");
    repo.git("config", "diff.mnemonicPrefix", "true");
    repo.write({
      ...Object.fromEntries(names.map((name, index) => [name, `first();\nrun${index}();\n`])),
      "plain.js": null,
      "né w.js": numberedFile(30, { 2: "renamed();" }),
      "latin.py": Buffer.from("# caf\xe9\nlatin()\n", "latin1"),
      "last.js": "one();\r\nthree();",
      "data.gz": gzipSync("b"),
    });
    const quotes = [
      ...names.map((name, index) => [name, `run${index}();`]),
      ["né w.js", "renamed();"],
      ["latin.py", "latin()"],
      ["last.js", "three();"],
    ];
    const model = await startModel({
      finder: () => [...quotes.map(([path, quote]) => record({ path, line: 2, quote })), submit()],
    });

    const { report } = await reviewJson(["--max-comments", "20"], { cwd: repo.dir, env: model.env });

    expect(report.findings.map(({ path, line, quote }) => [path, line, quote]).sort()).toEqual(
      quotes.map(([path, quote]) => [path, 2, quote]).sort(),
    );
    expect(report.files.filter(({ status }) => status !== "reviewed")).toMatchObject([
      { path: "data.gz", status: "skipped" },
    ]);
    expect(await pathsIn(repo.dir, "[id].js", "--base", "HEAD")).toEqual(["[id].js"]);
  });

  test("--exclude takes spaces, nested paths and dot folders", async () => {
    const files = ["docs/a.md", ".github/workflows/ci.yml", "web/package-lock.json", "x.js", "y.py"];
    const repo = createChange(
      { "a.js": "a();\n" },
      Object.fromEntries(files.map((path) => [path, `text of ${path}\n`])),
    );
    const model = await startModel();
    await runCli(["--exclude", "*.md,*.yml, package-lock.json", "--exclude", "*.py"], {
      cwd: repo.dir,
      env: model.env,
    });
    expect(model.requests.flatMap(filesIn)).toEqual(["x.js"]);
  });
});

describe("paths", () => {
  test("are relative to the current folder, may be deleted, and are never a slip", async () => {
    const repo = createChange(
      { "src/old.js": "o();\n" },
      { "src/old.js": null, "src/a.js": "a();\n", "b.js": "b();\n" },
    );
    const src = join(repo.dir, "src");
    expect(await pathsIn(src, ".")).toEqual(["src/a.js", "src/old.js"]);
    expect(await pathsIn(tempDir(), "--cwd", src, "old.js", "../b.js")).toEqual(["b.js", "src/old.js"]);
    await expectRefusal(src, ["b.js"], /no file or folder "b\.js"/);
    await expectRefusal(src, ["audti"], /neither a command nor a path\. Did you mean "audit"/);
    await expectRefusal(src, [tempDir()], /is outside/);
  });
});

describe("audit", () => {
  test("reads a folder that is no repository, skips what is installed and writes nothing there", async () => {
    const folder = repoAt(tempDir());
    folder.write({
      "src/a.js": CONFLICT,
      "b.js": "b();\n",
      "node_modules/m/index.js": "m();\n",
      ".gitignore": "*.log\n",
      "x.log": "x",
    });
    const before = contentsOf(folder.dir);
    const { report } = await check(folder.dir, "audit");
    expect(report.files.map(({ path }) => path).sort()).toEqual([".gitignore", "b.js", "src/a.js"]);
    expect(report).toMatchObject({ kind: "audit", findings: [{ path: "src/a.js" }] });
    expect(await pathsIn(folder.dir, "audit", "src")).toEqual(["src/a.js"]);
    expect(await pathsIn(createRepo({ "c.js": "c();\n" }).dir, "audit", join(folder.dir, "src"))).toEqual(["a.js"]);
    expect(contentsOf(folder.dir)).toEqual(before);
  });

  test("in a repository takes whole files, changed or not", async () => {
    const repo = createRepo({ "src/a.js": "a();\n", "b.js": "b();\n" });
    repo.write({ "src/new.js": "n();\n" });
    expect(await pathsIn(repo.dir, "audit", "src")).toEqual(["src/a.js", "src/new.js"]);
    expect(await pathsIn(repo.dir, "audit", "--head", "HEAD")).toEqual(["b.js", "src/a.js"]);
  });
});

posixTest("the shipped hook sees the index of `git commit --all`, and stops a blocker", () => {
  const repo = createRepo({ "a.js": "a();\n" });
  const [, args] = /entry: dist\/cli\.js (.*--hygiene-only.*)/.exec(readFileSync(".pre-commit-hooks.yaml", "utf8"));
  mkdirSync(join(repo.dir, ".git/hooks"), { recursive: true });
  writeFileSync(
    join(repo.dir, ".git/hooks/pre-commit"),
    `#!/bin/sh\nexec "${process.execPath}" "${entryPoint("cli")}" ${args}\n`,
    { mode: 0o755 },
  );
  const commit = () =>
    execFileSync("git", ["commit", "--all", "-m", "Try"], { cwd: repo.dir, env: bareEnv, stdio: "pipe" });
  repo.write({ "a.js": CONFLICT });
  expect(commit).toThrow(/a\.js:1/);
  repo.write({ "a.js": "b();\n" });
  commit();
  expect(repo.git("show", "HEAD:a.js")).toBe("b();");
});
