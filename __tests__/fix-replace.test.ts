import { expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { replaceOnce } from "../src/fix/replace.ts";
import { MASK } from "../src/secrets/secrets.ts";

const replace = (bytes, oldText, newText) =>
  replaceOnce(Buffer.from(bytes, "latin1"), oldText, newText).toString("latin1");

test.each([
  ["CRLF", "a\r\nb\r\nc\r\n", "a\nb", "a\nx\ny", "a\r\nx\r\ny\r\nc\r\n"],
  ["CRLF in the model's text", "a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"],
  ["mixed line ends", "a\r\nb\nc\r\nd\n", "a\nb\nc", "a\nb\nx", "a\r\nb\nx\r\nd\n"],
  ["a BOM", "\xEF\xBB\xBFa\n", "a", "b", "\xEF\xBB\xBFb\n"],
  ["no final line end", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
  ["a deleted line", "a\r\nb\r\nc\r\n", "b\n", "", "a\r\nc\r\n"],
  ["a deleted last line", "a\r\nb\r\n", "b\n", "", "a\r\n"],
  ["Latin-1 on another line", "# caf\xE9\nx = 1\n", "x = 1", "x = 2", "# caf\xE9\nx = 2\n"],
  ["Latin-1 on the edited line", "f('\xE9', '\xE8', 1)\n", "1", "2", "f('\xE9', '\xE8', 2)\n"],
  ["UTF-8", "a\n", "a", "é", "\xC3\xA9\n"],
  ["replacement patterns", "a\n", "a", "$&$'", "$&$'\n"],
])("an edit keeps the other bytes: %s", (_, before, oldText, newText, after) => {
  expect(replace(before, oldText, newText)).toBe(after);
});

test.each([
  ["a\n", "b", "c", /not in the file/],
  ["a\n", "", "c", /not in the file/],
  ["aaa\n", "aa", "b", /more than once/],
  ["a\n", "a", "a", /the same/],
  ["key = 1\n", "1", `"${MASK}"`, /masked secret/],
  ["key = 1\n", `key = ${MASK}`, "key = 2", /masked secret/],
  [`${MASK.slice(0, 4)}X\n`, "X", MASK.slice(4), /masked secret/],
  ["caf\xE9 = 1\n", "1", "'ü'", /not UTF-8/],
  ["f('\xE9', '\xE8')\n", "'\uFFFD', ", "", /not UTF-8/],
])("%j with %j to %j is refused", (before, oldText, newText, reason) => {
  expect(() => replace(before, oldText, newText)).toThrow(reason);
});

test("whatever bytes surround it, only the replaced text changes", async () => {
  const bytes = fc
    .array(fc.constantFrom("a", " ", "\n", "\r\n", "\r", "\xE9", "\xE8", "\xC3\xA9", "\xEF\xBB\xBF"))
    .map((parts) => parts.join(""));
  const property = fc.property(bytes, bytes, (before, after) => {
    expect(replace(`${before}OLD${after}`, "OLD", "NEW")).toBe(`${before}NEW${after}`);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
