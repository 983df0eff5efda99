import { expect, test } from "@jest/globals";
import { ground } from "../src/review/ground.ts";
import { exactSuggestion } from "../src/review/suggestion.ts";
import { changeOf } from "./support/change.ts";
import { createChange, numberedFile } from "./support/repo.ts";

const repo = createChange(
  {
    "a.js": numberedFile(200, { 30: "checkAccess(user);" }),
    "old.js": "function gone() {}\n",
    "from.js": numberedFile(40, {}, "moved"),
  },
  {
    "a.js": numberedFile(200, { 10: "  if (ready) {", 11: "    send(x);", 12: "  }", 150: "    send(x);" }),
    "old.js": null,
    "from.js": null,
    "to.js": numberedFile(40, { 5: "edit();" }, "moved"),
  },
);
const change = await changeOf(repo);
const claim = (fields) =>
  ground(change, { path: "a.js", severity: "warning", category: "bug", title: "t", message: "m", fix: "f", ...fields });

test.each([
  ["a line that is off", { line: 14, quote: "send(x);" }, { line: 11, side: "RIGHT" }],
  ["the nearer of two places", { line: 145, quote: "send( x );" }, { line: 150 }],
  ["a copied gutter", { line: 10, quote: "+10|  if (ready) {\n+11|    send(x);" }, { line: 10, endLine: 11 }],
  ["an elision", { line: 10, end_line: 12, quote: "if (ready) {\n...\n}" }, { line: 10, endLine: 12 }],
  ["a removed line without its side", { line: 30, quote: "checkAccess(user);" }, { line: 30, side: "LEFT" }],
  ["a deleted file", { path: "old.js", line: 1, quote: "function gone" }, { path: "old.js", side: "LEFT" }],
  ["a renamed file's old name", { path: "from.js", line: 5, quote: "edit();" }, { path: "to.js", line: 5 }],
  ["a dotted path", { path: "./to.js", line: 5, quote: "edit();" }, { path: "to.js" }],
  ["a diff's prefix", { path: "b/to.js", line: 5, quote: "edit();" }, { path: "to.js" }],
  ["a line outside every hunk", { line: 108, quote: "const value108 = 108;" }, { line: 108 }],
])("grounds %s", async (_name, given, expected) => {
  expect(await claim(given)).toMatchObject(expected);
});

test("a quote that is far away or absent is sent back with a hint", async () => {
  await expect(claim({ line: 80, quote: "send(x);" })).rejects.toThrow("It stands at line 11");
  await expect(claim({ line: 80, quote: "invented()" })).rejects.toThrow("That line reads: const value80");
  await expect(claim({ line: 80, quote: "```" })).rejects.toThrow("Not recorded");
});

test("a suggestion is kept only when it is clear which lines it replaces", async () => {
  const suggestionOf = async (fields) => (await claim({ suggestion: "    send(y);", ...fields })).suggestion;
  expect(await suggestionOf({ line: 13, quote: "send(x);" })).toBe("    send(y);");
  expect(await suggestionOf({ line: 11, quote: "(x)" })).toBeUndefined();
  expect(await suggestionOf({ line: 14, end_line: 18, quote: "send(x);" })).toBeUndefined();
  expect(await suggestionOf({ line: 30, quote: "checkAccess(user);" })).toBeUndefined();
});

test.each([
  ["spaces for tabs", "    run(b);", "\t\trun(b);"],
  ["no indent", "run(b);\n", "\t\trun(b);"],
  ["CRLF", "\t\trun(b);\r\n\t\tdone();\r\n", "\t\trun(b);\n\t\tdone();"],
  ["nested lines in a foreign style", "    if (b) {\n        run(b);\n    }", undefined],
  ["no change", "\t\trun(a);\n", undefined],
  ["no change but the indent", "run(a);", undefined],
  ["an empty one", "", undefined],
  ["one that repeats the next line", "\t\trun(b);\n\t\tafter();", undefined],
  ["a fenced one", "```js\nrun(b);\n```", undefined],
])("a suggestion with %s", (_name, suggestion, expected) => {
  expect(exactSuggestion(suggestion, ["\t\tbefore();", "\t\trun(a);", "\t\tafter();"], 2, 2)).toBe(expected);
});
