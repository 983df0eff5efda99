import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "@jest/globals";
import { runChecks } from "../src/checks/checks.ts";
import { isTestPath } from "../src/checks/paths.ts";
import { githubToken, noise } from "./secrets-samples.ts";
import { changeOf } from "./support/change.ts";
import { createChange } from "./support/repo.ts";

async function check(before, after, globs = {}, scope = {}) {
  const result = await runChecks(await changeOf(createChange({ "keep.txt": "x\n", ...before }, after), globs, scope));
  return { ...result, found: result.findings.map((f) => `${f.check} ${f.severity} ${f.path}:${f.line}`).sort() };
}

const jsTest = (name, call) => `test("${name}", () => {\n  expect(${call}).toBe(true);\n});\n`;
const [OURS, THEIRS] = [`${"<".repeat(7)} HEAD`, `${">".repeat(7)} feature`];
const conflict = `${OURS}\na\n=======\nb\n${THEIRS}\n`;

test("secrets: added lines only, also in skipped files, once a file, never quoted", async () => {
  const key = () => generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  const old = `const a = "${githubToken("old")}";\n`;
  const password = `password = "${noise(20)}"\n`;
  const { found, findings } = await check(
    { "old.js": old, "deploy.pem": key() },
    {
      "old.js": `${old}const b = 2;\n`,
      "deploy.pem": key(),
      "app.js": `\uFEFF// app\r\nuse("${githubToken(1)}");\r\nuse("${githubToken(2)}");\r\n`,
      "yarn.lock": `${githubToken(3)}\n`,
      "excluded.js": `${githubToken(4)}\n`,
      "tests/token.js": `${githubToken(5)}\n`,
      "tests/login.py": password,
      "example.py": `# ${password}`,
      "settings.py": password,
    },
    { exclude: ["excluded.js"] },
  );
  expect(found).toEqual([
    "secret blocker app.js:2",
    "secret blocker deploy.pem:2",
    "secret blocker excluded.js:1",
    "secret blocker settings.py:1",
    "secret blocker yarn.lock:1",
    "secret nit example.py:1",
    "secret nit tests/login.py:1",
    "secret warning tests/token.js:1",
  ]);
  expect(findings[0]).toMatchObject({ quote: 'use("[masked secret]");', message: expect.stringContaining("line 3") });
  expect(JSON.stringify(findings)).not.toMatch(/ghp_|[A-Za-z\d]{20}/);
});

test("conflict markers, but not underlines, quotations or examples", async () => {
  const { found } = await check(
    {},
    {
      "a.js": `x\n${conflict}`.replaceAll("\n", "\r\n"),
      "half.py": `x = 1\n${THEIRS}\n`,
      "package-lock.json": conflict,
      "README.md": conflict,
      "title.rst": "Title\n=======\n\n>>>>>>> deep quotation\n",
      "guide.md": `\`\`\`\n${conflict}\`\`\`\n`,
      "merge.test.js": `const text = \`\n${conflict}\`;\n`,
    },
  );
  const places = ["README.md:1", "a.js:2", "half.py:2", "package-lock.json:1"];
  expect(found).toEqual(places.map((place) => `conflict-marker blocker ${place}`));
});

test("a file that becomes large, but not one that was", async () => {
  const big = (fill) => Buffer.alloc(1_200_000).fill(fill, 9000);
  const { found } = await check(
    { "was.bin": big(1) },
    { "was.bin": big(2), "new.bin": big(3), "big.lock": "entry\n".repeat(200_000) },
  );
  expect(found).toEqual(["large-file warning new.bin:1"]);
});

test("focused and skipped tests and debugging statements, in code only", async () => {
  const { found } = await check(
    { "moved.test.js": 'it.skip("old", run);\n' },
    {
      "a.test.ts": 'describe.only("a", () => {\n  xit("b", run);\n});\n',
      "test_a.py": '@pytest.mark.skipif(WINDOWS)\ndef test_a(): pass\n@pytest.mark.skip("later")\ndef test_b(): pass\n',
      "a_test.go": 'func TestA(t *testing.T) {\n\t// Later.\n\tt.Skip("later")\n}\n',
      "ATest.java": "@DisabledOnOs(MAC)\n@Disabled\n",
      "a.js": "const quote = /[`]/;\nif (x) debugger;\n",
      "a.py": "x = 1\nbreakpoint()  # here\n",
      "a.rb": "binding.pry\n",
      "a.rs": "fn f<'a>(x: &'a str) { dbg!(x); }\n",

      "moved.test.js": 'describe("all", () => {\n  it.skip("old", run);\n});\n',
      "b_test.go": 'func TestB(t *testing.T) {\n\tif short {\n\t\tt.Skip("slow")\n\t}\n}\n',
      "b.test.js": 'test.skip(isMac, "no");\nconst source = `\nit.only("a", run);\n`;\n',
      "helper.test.js": "check.only = (name) => {\n  it.only(name, run);\n};\n",
      "chart.js": 'fit("width");\n/*\ndebugger;\n*/\nlog("a; debugger;"); // ; debugger;\nconst debuggerPort = 1;\n',
      "b.py": '"""\nbreakpoint()\n"""\n# ; breakpoint()\nself.breakpoint()\n',
      "b.rb": "text = <<~RUBY\n  binding.pry\nRUBY\n",
      "b.rs": '/// dbg!(x)\nconst S: &str = r#"\n" dbg!(x)"#;\n',
      "vendor/a.js": "debugger;\n",
    },
  );
  expect(found).toEqual([
    ...["a.js:2", "a.py:2", "a.rb:1", "a.rs:1"].map((place) => `debug-leftover warning ${place}`),
    "focused-test warning a.test.ts:1",
    ...["ATest.java:2", "a.test.ts:2", "a_test.go:3", "test_a.py:3"].map((place) => `skipped-test warning ${place}`),
  ]);
});

const [first, second] = [jsTest("adds", "addItem(cart)"), jsTest("refunds", "refundOrder(order)")];
const shop = {
  "cart.js": "export function addItem() {}\nexport function refundOrder() {}\n",
  "cart.test.js": first + second,
};

test("a deleted test stands on the left", async () => {
  const { findings } = await check(shop, { "cart.test.js": first });
  expect(findings).toMatchObject([{ check: "deleted-test", side: "LEFT", line: 4, quote: 'test("refunds", () => {' }]);
});

test("deleted tests in other languages, in a deleted file, and commented out", async () => {
  const before = {
    ...shop,
    "test_a.py": "def test_a():\n    assert total() == 1\n",
    "ATest.java": "class ATest {\n  @Test\n  void addsUp() {\n    check(total());\n  }\n}\n",
    "lib.rs": "fn sum() {}\n#[test]\nfn sums() {\n    assert!(sum());\n}\n",
  };
  const { findings } = await check(before, {
    "cart.test.js": first + second.replace(/^(?=.)/gm, "// "),
    "test_a.py": null,
    "ATest.java": "class ATest {\n}\n",
    "lib.rs": "fn sum() {}\n",
  });
  expect(findings.map(({ message }) => /`(.*)`/.exec(message)[1])).toEqual(["addsUp", "refunds", "sums", "test_a"]);
});

test.each([
  ["moved", { "cart.test.js": first, "refund.test.js": second }],
  ["renamed", { "cart.test.js": first + second.replace("refunds", "pays back") }],
  ["made conditional", { "cart.test.js": first + second.replace("test(", "test.skipIf(isSlow())(") }],
  ["moved and renamed", { "cart.test.js": first, "refund.test.js": second.replace("refunds", "pays back") }],
  ["deleted with its function", { "cart.test.js": first, "cart.js": "export function addItem() {}\n" }],
  ["deleted with its module", { "cart.test.js": null, "cart.js": null }],
])("a test that is %s is no finding", async (_how, after) => {
  expect((await check(shop, after)).found).toEqual([]);
});

test("cosmetic results fold into one note", async () => {
  const { found, notes } = await check(
    {},
    {
      "a.js": "console.log(1); \n// console.log(2)\n// TODO a\n// TODO b\n// FIXME c\n",
      "b.js": "// TODO one is fine\r\nx();\r\n",
      "a.md": "a hard break  \n",
    },
  );
  expect(found).toEqual([]);
  expect(notes).toEqual([
    "Cosmetic: 1 console.log call (at a.js:1); 3 TODOs (first at a.js:3); 1 line with trailing whitespace (at a.js:1).",
  ]);
});

test("an audit leaves out old decisions", async () => {
  const after = { "a.test.js": 'it.skip("a", run);\nit.only("b", run);\n', "big.bin": Buffer.alloc(1_200_000) };
  expect((await check({}, after, {}, { kind: "audit" })).found).toEqual(["focused-test warning a.test.js:2"]);
});

test("test paths", () => {
  const tests = ["a/__tests__/b.js", "b.spec.tsx", "x_test.go", "test_x.py", "src/test/A.java", "CartTests.cs"];
  const others = ["latest/a.js", "contest.py", "src/attest.go", "Latest.java", "inspect.js"];
  expect([...tests, ...others].filter(isTestPath)).toEqual(tests);
});
