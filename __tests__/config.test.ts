import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { generatedFiles } from "../scripts/generate.ts";
import { folderFiles } from "../src/change/rule-files.ts";
import { readConfigFile } from "../src/config/config-file.ts";
import { resolveSettings } from "../src/config/resolve.ts";
import { loadRules } from "../src/config/rules.ts";
import { loadSkills } from "../src/config/skills.ts";
import { globMatcher } from "../src/support/globs.ts";
import { repoAt, tempDir } from "./support/repo.ts";
import { projectRoot } from "./support/run.ts";

function folderWith(files) {
  const repo = repoAt(tempDir());
  repo.write(files);
  return folderFiles(repo.dir);
}
const configured = async (text, given = {}) =>
  resolveSettings(given, await readConfigFile(folderWith({ ".cline-review/config.yml": text })), {});

test.each(Object.entries(generatedFiles()))("%s follows the schema (npm run generate)", (path, text) => {
  expect(readFileSync(join(projectRoot, path), "utf8")).toBe(text);
});

test("a config in the wrong place is not passed over", async () => {
  await expect(readConfigFile(folderWith({ ".cline-review.yml": "fail-on: blocker\n" }))).rejects.toThrow(
    "Move it to .cline-review/config.yml",
  );
});

test("a flag wins over the environment and the file, and an empty input is no input", () => {
  const settings = resolveSettings(
    { model: "flag", failOn: "", maxComments: "0" },
    { failOn: "nit", maxComments: 9 },
    { REVIEW_MODEL: "env", REVIEW_PROVIDER: "OpenAI" },
  );
  expect(settings).toMatchObject({
    model: "flag",
    provider: "openai",
    failOn: "nit",
    minSeverity: "nit",
    maxComments: 0,
    timeout: 600,
  });
});

test.each([
  'exclude: ["*.md", "*.{yml,yaml}"]\nfail-on: blocker\n',
  '\uFEFFexclude: ["*.md", "*.{yml,yaml}"]\r\n\r\nfail-on: blocker\r\n',
  'Exclude: "*.md, *.{yml,yaml},"\nFAIL_ON: Blocker\nskills:\n',
  "exclude: |\n  *.md\n\n  *.{yml,yaml}\nfailOn: blocker",
])("the file as people type it: %j", async (text) => {
  expect(await configured(text)).toMatchObject({ exclude: ["*.md", "*.{yml,yaml}"], failOn: "blocker", skills: [] });
});

test.each([
  ["exlude: [a]", 'Did you mean "exclude"?'],
  ["ignore: [a]", 'Did you mean "exclude"?'],
  ["review:\n  exclude: [a]", 'Did you mean "exclude", at the top level?'],
  ["exclude:\n  - *.md", "Put quotes around a glob"],
  ["max-comments: many", "max-comments in .cline-review/config.yml must be a number"],
  ["max-comments: true", "must be a number"],
  ["fail-on: nit\nFail_On: never", "twice"],
  ["- a", 'must hold lines of "key: value"'],
  [Buffer.from("\uFEFFfail-on: nit", "utf16le"), "not UTF-8"],
  ...["provider", "model", "price", "base-url", "api-key", "test-command", "output-dir", "reports"].map((key) => [
    `${key}: x`,
    `may not set "${key}"`,
  ]),
])("%j is refused with its cause", async (text, cause) => {
  await expect(configured(text)).rejects.toThrow(cause);
});

test("the file can lower the cost cap and not raise it", async () => {
  expect((await configured("max-cost: 0.5")).maxCost).toBe(0.5);
  expect((await configured("max-cost: 50")).maxCost).toBe(2);
});

test.each([
  { shard: "5/4" },
  { shard: "x" },
  { price: "3" },
  { timeout: "0" },
  { baseUrl: "localhost:1" },
  { hygieneOnly: "maybe" },
])("%o is refused", (given) => {
  expect(() => resolveSettings(given, {}, {})).toThrow(/must be/);
});

test("globs match as in .gitignore", () => {
  const paths = [
    "a.md",
    "docs/A.MD",
    "docs/keep.md",
    ".github/ci.yml",
    "lib/gen/x.js",
    "gen.js",
    "out/x.js",
    "lib/out/x.js",
  ];
  expect(paths.filter(globMatcher(["*.md", "!keep.md", "*.yml", "gen/", "/out"]))).toEqual([
    "a.md",
    "docs/A.MD",
    ".github/ci.yml",
    "lib/gen/x.js",
    "out/x.js",
  ]);
});

test("a repository's skill reads the same however it was saved", async () => {
  const text = "---\nName: Incidents\ndescription: Past outages\npaths: db/, api/\n---\nNever drop a column.\n";
  for (const saved of [text, `\uFEFF\r\n${text.replaceAll("\n", "\r\n")}`]) {
    const skills = await loadSkills(folderWith({ ".cline-review/skills/a.MD": saved }), []);
    expect(skills.at(-1)).toMatchObject({
      name: "incidents",
      paths: ["db/", "api/"],
      body: "Never drop a column.",
      on: true,
    });
  }
  await expect(loadSkills(folderWith({}), ["secruity"])).rejects.toThrow('Did you mean "security"?');
  await expect(loadSkills(folderWith({ ".cline-review/skills/a.md": "---\npath: db/\n---\nx" }), [])).rejects.toThrow(
    'Did you mean "paths"?',
  );
});

test("a conventions file that links out of the repository is not read", async () => {
  const [outside, repo] = [repoAt(tempDir()), repoAt(tempDir())];
  outside.write({ private: "PRIVATE" });
  repo.write({ "REVIEW.md": "OURS" });
  symlinkSync(join(outside.dir, "private"), join(repo.dir, "AGENTS.md"));
  expect((await loadRules(folderFiles(repo.dir), resolveSettings({}))).conventions).toBe("## REVIEW.md\nOURS");
});
