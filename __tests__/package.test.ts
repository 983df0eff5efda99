import { execFileSync, execSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "@jest/globals";
import { parse } from "yaml";
import { buildShop } from "../demo/shop.ts";
import { runAction } from "./support/action.ts";
import { startGitHub } from "./support/fake-github.ts";
import { record, startModel, submit } from "./support/model-server.ts";
import { createChange, createRepo, repoAt, tempDir } from "./support/repo.ts";
import { projectRoot, runNode } from "./support/run.ts";

const shop = repoAt(tempDir());
buildShop(shop.dir);
const finding = record({ path: "src/checkout.js", line: 11, quote: "discountFor(coupon, subtotal)" });
const model = await startModel({ finder: () => [finding, submit()] });
const npm = (command, cwd) => execSync(`npm ${command}`, { cwd, encoding: "utf8", stdio: "pipe" }).trim();

/** The tracked files alone, as a runner or a git install gets them. */
const tracked = createRepo();
for (const path of execFileSync("git", ["ls-files", "-z"], { cwd: projectRoot, encoding: "utf8" })
  .split("\0")
  .filter(Boolean)) {
  if (existsSync(join(projectRoot, path))) cpSync(join(projectRoot, path), join(tracked.dir, path));
}
tracked.commit();

function expectBriefed() {
  const [{ system, task }] = model.take();
  expect(system).toContain("What is worth a comment");
  expect(task).toContain('if (offer.type === "percent")');
}

test.each([
  ["a tarball", (folder) => `./${npm(`pack --silent "${tracked.dir}"`, folder)}`],
  ["a git URL", () => `git+${pathToFileURL(tracked.dir)}`],
])("installed from %s, it brings no dependency and reviews the demo's change", async (_name, specOf) => {
  const folder = tempDir();
  writeFileSync(join(folder, "package.json"), "{}");
  npm(`install --offline --no-audit "${specOf(folder)}"`, folder);
  const modules = join(folder, "node_modules");
  expect(readdirSync(modules).filter((name) => !name.startsWith("."))).toEqual(["cline-review"]);
  expect(npm("exec --offline -- cline-review --version", folder)).toMatch(/^\d+\.\d+\.\d+$/);

  rmSync(join(shop.dir, ".git", "cline-review"), { recursive: true, force: true });
  const cli = join(modules, "cline-review", "dist", "cli.js");
  const { code, stdout } = await runNode([cli, "--format", "json"], { cwd: shop.dir, env: model.env });
  expect([code, JSON.parse(stdout).findings.map(({ line }) => line)]).toEqual([0, [11]]);
  expectBriefed();
});

test("the Action runs from the tracked files, with no node_modules", async () => {
  const { runs } = parse(readFileSync(join(tracked.dir, "action.yml"), "utf8"));
  const hub = await startGitHub({ source: shop.dir, sourceCommit: shop.git("rev-parse", "main") });
  try {
    const pull = hub.openPull(shop.git("rev-parse", "coupons"));
    const { code } = await runAction(hub, pull.event("opened"), { model, entry: join(tracked.dir, runs.main) });
    expect([code, pull.threads().map(({ path, line }) => `${path}:${line}`)]).toEqual([0, ["src/checkout.js:11"]]);
    expectBriefed();
  } finally {
    hub.close();
  }
});

test("the bundle loads its grammars", async () => {
  // Without indentation, only a parser can tell where the helper ends.
  const steps = Array.from({ length: 40 }, (_, i) => `total = total * ${i};\n`).join("");
  const repo = createChange(
    { "lib.js": `export function grind(total) {\n${steps}return total;\n}\n`, "use.js": "\n" },
    { "use.js": "grind(1);\n" },
  );
  const { stdout } = await runNode([join(tracked.dir, "dist", "cli.js"), "--plan", "--format", "json"], {
    cwd: repo.dir,
  });
  expect(JSON.parse(stdout).partitions[0].task).toContain("42|return total;");
});

test("an old Node gets one line", async () => {
  const pretend = 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"24.1.0"})';
  const { code, stderr } = await runNode(["--import", pretend, join(tracked.dir, "dist", "cli.js")]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^cline-review needs Node 26 or later.*\n$/)]);
});

test("the README shows the example workflow, and every link in the docs leads somewhere", () => {
  const read = (path) => readFileSync(join(projectRoot, path), "utf8");
  expect(read("README.md")).toContain(read("examples/review.yml"));
  const pages = [
    "README.md",
    "CONTRIBUTING.md",
    ...readdirSync(join(projectRoot, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
  ];
  const anchorsOf = (path) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  for (const page of pages) {
    for (const [, file, anchor] of read(page).matchAll(/\]\((?!http)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = file ? join(page, "..", file) : page;
      expect([target, existsSync(join(projectRoot, target))]).toEqual([target, true]);
      if (anchor) expect(anchorsOf(target)).toContain(anchor);
    }
  }
});
