import { expect, test } from "@jest/globals";
import { brief } from "../src/context/briefing.ts";
import { Codebase } from "../src/context/codebase.ts";
import { Outliner } from "../src/context/outliner.ts";
import { changeOf } from "./support/change.ts";
import { createChange } from "./support/repo.ts";

const braces = (signature, before = "", after = "") => ({
  define: (name, body) => `${signature.replace("NAME", name)} {\n${body.map((line) => `  ${line};\n`).join("")}}\n`,
  file: (text) => before + text + after,
});
const indented = (signature, close) => ({
  define: (name, body) => `${signature.replace("NAME", name)}\n${body.map((line) => `  ${line}\n`).join("")}${close}`,
  file: (text) => text,
});

const PARSED = {
  ts: braces("export function NAME(x: number): number"),
  tsx: braces("export const NAME = (x: number) =>", "const view = <b>hi</b>;\n"),
  js: braces("async NAME(x)", "class Box {\n", "}\n"),
  py: indented("def NAME(x):", ""),
  go: braces("func (b *Box) NAME(x int) int", "package box\n"),
  java: braces("public int NAME(int x)", "class Box {\n", "}\n"),
  rs: braces("pub fn NAME(x: i32) -> i32", "impl Box {\n", "}\n"),
  rb: indented("def self.NAME(x)", "end\n"),
  c: braces("static char *NAME(int x)"),
  cpp: braces("const int &Box::NAME(int x)"),
  cs: braces("public int NAME(int x)", "class Box {\n", "}\n"),
  php: braces("function NAME($x)", "<?php\n"),
};
const UNPARSED = {
  kt: braces("private fun NAME(x: Int): Int"),
  lua: indented("local function NAME(x)", "end\n"),
};

const steps = (name, count) => Array.from({ length: count }, (_, i) => `${name}${i}(1)`);

test.each(Object.entries({ ...PARSED, ...UNPARSED }))(
  "a change in .%s comes with its function, the whole helper that it calls, and its caller",
  async (extension, { define, file }) => {
    const total = (call) =>
      file(
        define("totalPrice", [...steps("before", 20), call, ...steps("after", 20)]) +
          define("bystander", steps("idle", 300)),
      );
    const helper = define("roundDown", steps("helper", 30));
    const repo = createChange(
      {
        [`shop/total.${extension}`]: total("plain(1)"),
        [`lib/maths.${extension}`]: file(define("unrelated", steps("noise", 9)) + helper),
        [`app/till.${extension}`]: file(define("ringUp", ["prepare(1)", "totalPrice(2)", "finish(3)"])),
      },
      { [`shop/total.${extension}`]: total("roundDown(1)") },
    );
    const change = await changeOf(repo);
    const text = await brief(new Codebase(change), [{ file: change.files[0], hunks: change.files[0].hunks }], 4000);

    const section = (path) => text.split("\n\n").find((part) => part.startsWith(path));
    const code = (path) => `${section(path).replace(/^\d+\|/gm, "")}\n`;
    expect(code("## Related: lib/maths")).toContain(helper);
    expect(code("## Related: app/till")).toMatch(/ringUp[\s\S]*prepare[\s\S]*totalPrice[\s\S]*finish/);
    expect(section("## File: shop/total")).toMatch(
      /totalPrice[\s\S]*before0\([\s\S]*\n-\d+\|.*plain.*\n\+\d+\|.*roundDown[\s\S]*after19/,
    );
    expect(text).not.toMatch(/noise|idle/);
  },
);

test("each grammar finds a function's name and extent by itself", async () => {
  const outliner = new Outliner();
  for (const [extension, { define, file }] of Object.entries(PARSED)) {
    const lines = file(define("measure", steps("step", 3)))
      .trimEnd()
      .split("\n");
    const start = lines.findIndex((line) => line.includes("measure")) + 1;
    expect([extension, await outliner.parse(`a.${extension}`, lines)]).toEqual([
      extension,
      expect.arrayContaining([{ name: "measure", kind: "function", start, end: start + (extension === "py" ? 3 : 4) }]),
    ]);
  }
  expect(await outliner.parse("a.kt", ["fun main() {}"])).toBeUndefined();
  expect(await outliner.parse("huge.js", Array(50_000).fill("let a = 1;"))).toBeUndefined();
});

test.each([
  [
    "a.ts",
    "const LIMIT = 1;\ninterface Cart {}\ntype Id = string;\nfunction f() { const local = 1; }",
    "LIMIT Cart Id f",
  ],
  ["a.py", "LIMIT = 1\nclass Cart:\n  def add(self):\n    local = 1", "LIMIT Cart add"],
  ["a.go", "package a\nconst (\n\tLimit = 1\n)\ntype Cart struct {\n\titems int\n}", "Limit Cart items"],
  [
    "a.h",
    "#define LIMIT 1\n#define MAX(a) a\ntypedef struct {\n int n;\n} cart;\nint promised(void);",
    "LIMIT MAX cart n",
  ],
  ["b.h", "namespace shop {\nclass Cart {\n  int size() { return 1; }\n};\n}", "Cart size"],
  ["a.rs", "const LIMIT: u8 = 1;\nwrap! {\n    fn hidden() {\n    }\n}", "LIMIT hidden"],
  ["a.rb", "module Shop\n  LIMIT = 1\n  def empty?\n  end\nend", "Shop LIMIT empty"],
  ["a.php", "<?php\nclass Cart {\n  const LIMIT = 1;\n  private $items;\n}", "Cart LIMIT items"],
  ["a.cs", "class Cart {\n  const int Limit = 1;\n  public int Size { get; }\n}", "Cart Limit Size"],
])("types, constants and macros are definitions too, in %s", async (path, text, names) => {
  const outline = await new Outliner().outline(path, text.split("\n"));
  expect(outline.map(({ name }) => name).join(" ")).toBe(names);
});
