import { beforeAll, expect, test } from "@jest/globals";
import { Codebase } from "../src/context/codebase.ts";
import { changeOf } from "./support/change.ts";
import { createChange, numberedFile } from "./support/repo.ts";

const TOKEN = `ghp${"_"}${"a7Kq9Zw2X".repeat(4)}`;
const filler = (count) => Array.from({ length: count }, (_, i) => `  step${i}();\n`).join("");

let codebase: Codebase;
beforeAll(async () => {
  const repo = createChange(
    {
      ".gitattributes": "*.js binary\n",
      "src/tax.js": `/** Adds tax. */\nfunction addTax(net) {\n${filler(70)}  return net * 1.2;\n}\n`,
      "src/till.js": `function ringUp(items) {\n${filler(70)}  return addTax(items[0]);\n}\n`,
      "src/[id]/page.js": "run('--open-files-in-pager');\r\nconst port = 8080;\r\n",
      "src/keys.js": `const token = "${TOKEN}";\n`,
      "slow.txt": `${"a".repeat(60)}!\naa\n`,
      "image.bin": "\0addTax",
      "wide.txt": `${"x".repeat(5000)}needle${"x".repeat(5000)}\n`,
      "giant.js": `function giant() {\n${filler(3000)}}\n`,
      ...Object.fromEntries(Array.from({ length: 80 }, (_, i) => [`many/${i}.js`, numberedFile(40)])),
    },
    { "src/new.js": "start();\n" },
  );
  const hostile = {
    "grep.patternType": "fixed",
    "color.ui": "always",
    "grep.column": "true",
    "log.showSignature": "true",
  };
  for (const [name, value] of Object.entries(hostile)) repo.git("config", name, value);
  repo.write({ "src/till.js": "uncommitted addTax\n" });
  codebase = new Codebase(await changeOf(repo));
});

test("a hit comes with its surroundings and function, from the head, whatever git is set to", async () => {
  const text = await codebase.search("return\\s+addTax\\(");
  expect(text).toMatch(
    /^### src\/till\.js\n@@ ringUp\n[\s\S]*71\| {2}step69\(\);\n72\| {2}return addTax\(items\[0\]\);/,
  );
  expect(await codebase.search("addTax")).not.toMatch(/image\.bin|uncommitted/);
});

test.each([
  ["(?i)CONST PORT", "port = 8080"],
  ["port = \\d+;$", "port = 8080"],
  ["(?<=port = )[[:digit:]]{4}", "port = 8080"],
  ["addTax(", "return addTax"],
  ["items[0]", "return addTax"],
  ["--open-files-in-pager", "run('--open"],
  ["needle", "xxx [line cut: 9606 more characters]"],
])("the pattern %s is understood", async (pattern, expected) => {
  expect(await codebase.search(pattern)).toContain(expected);
});

test("a search keeps to a folder, file or glob", async () => {
  for (const place of ["src/[id]", "./src/[id]/page.js", "page.*"]) {
    expect((await codebase.search("const", place)).match(/^###.*/gm)).toEqual(["### src/[id]/page.js"]);
  }
  expect(await codebase.search("port", "many/")).toBe("No matches in many/.");
});

test("an empty or catastrophic pattern is refused", async () => {
  await expect(codebase.search(" ")).rejects.toThrow("Give a pattern");
  await expect(codebase.search("^(a+)+$")).rejects.toThrow("takes too long");
});

test("a right guess at a secret looks like a wrong one", async () => {
  expect(await codebase.search("const token")).toContain('token = "[masked secret]"');
  for (const guess of [TOKEN.slice(0, 8), `token(?=.*${TOKEN.slice(0, 8)})`, "ghp_zzzz"]) {
    expect(await codebase.search(guess)).toBe("No matches.");
  }
  expect(await codebase.search(`token = "(\\[masked|${TOKEN.slice(0, 6)})`)).toBe(
    await codebase.search('token = "(\\[masked|ghp_zz)'),
  );
});

test("long answers are capped and say so", async () => {
  for (const text of [
    await codebase.search("value\\d+"),
    await codebase.search("step"),
    await codebase.symbol("giant"),
  ]) {
    expect(text.length).toBeLessThan(15_000);
    expect(text).toContain("[Cut");
  }
});

test("a symbol comes whole, with its uses", async () => {
  const text = await codebase.symbol("Tax.addTax()");
  expect(text).toMatch(
    /^### src\/tax\.js\n1\|\/\*\* Adds tax[\s\S]*step35[\s\S]*74\|\}\n[\s\S]*### src\/till\.js[\s\S]*72\| {2}return addTax/,
  );
  expect(await codebase.symbol("absent")).toMatch(/^No definition of absent/);
});

test("folders and history can be read", async () => {
  expect(await codebase.list("./src/")).toBe("[id]/ (1 file)\nkeys.js\nnew.js\ntax.js\ntill.js");
  expect(await codebase.list(".")).toContain("many/ (80 files)");
  expect(await codebase.list("../")).toBe("There is no folder ../.");
  expect(await codebase.history("src/tax.js")).toMatch(/^\w+ \d{4}-\d\d-\d\d Start$/);
  expect(await codebase.history("../outside")).toMatch(/^No commit/);
});
