import { expect, test } from "@jest/globals";
import * as fc from "fast-check";
import MarkdownIt from "markdown-it";
import { renderComment } from "../src/report/comment.ts";
import { renderSummary } from "../src/report/markdown.ts";
import { inlineCode, oneLine, plainText, safeMarkdown } from "../src/report/safe-text.ts";
import { finding, report } from "./render-samples.ts";

const markdown = new MarkdownIt({ html: true, linkify: true });
markdown.linkify.set({ fuzzyLink: false });
const tokensOf = (text) => markdown.parse(text, {}).flatMap((token) => token.children ?? token);

const PIECES = [
  ..."` `` ``` ```` ~~~ ```suggestion \\ * ** _ [ ] ( ) ! < > | # - --- = :-: 1. : :: @ & $ a 1 é".split(" "),
  ...["\n", "\n", "\n\n", " ", " ", "    ", "\t", "\r", "- ", "> ", "\u001b[31m", "\u202e", "\u200b", "\u2028"],
  ...["@octocat", "#12", "GH-3", "&#64;a", "https://a.example/b", "www.a.example", "a@b.example", "![x](y)", "[x]: y"],
  ...["<img src=x>", "</details>", "<!-- state -->", "<!", "--", "::error::", "##[error]", "##"],
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 25, size: "max" }).map((parts) => parts.join(""));
const INERT =
  /^(text|code_inline|fence|softbreak|(paragraph|strong|bullet_list|ordered_list|list_item)_(open|close)|hr)$/;
const RUNNER_COMMAND = /^\s*::.*::|##\[/m;

function expectNothingLive(text) {
  const tokens = tokensOf(text);
  const prose = tokens.map(({ type, content }) => (type === "text" ? content : " ")).join("");
  expect(prose).not.toMatch(/@\w|#\d|GH-\d|:\/\/|www\./);
  expect(tokens.filter(({ info }) => info?.startsWith("suggestion"))).toEqual([]);
  expect(text).not.toContain("<!--");
  expect(text).not.toMatch(RUNNER_COMMAND);
  return tokens;
}

test("prose yields only inert Markdown and swallows nothing after it", async () => {
  const property = fc.property(hostile, (text) => {
    const tokens = expectNothingLive(`${safeMarkdown(text)}\n\nEND`);
    expect(tokens.filter(({ type }) => !INERT.test(type))).toEqual([]);
    expect(tokens.at(-2)).toMatchObject({ type: "text", content: "END" });
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("no field of a report can add a tag, a link or a heading, at any size limit", async () => {
  const structure = (tokens) =>
    tokens.filter(({ type }) => /html|link|image|heading|table/.test(type)).map(({ type, content }) => type + content);
  const filled = ([title, path, message, fix, suggestion, other]) => {
    const one = finding({ title, path, message, fix, suggestion });
    return report({
      findings: [one],
      overflow: [{ ...one }],
      fixed: [one],
      summary: `a${other}`,
      model: `a${other}`,
      notes: [other, title],
      problems: [other, `b${message}`].map((text) => ({ kind: "fault", message: text })),
      files: [{ path, status: "unreviewed", reason: other }],
    });
  };
  const expected = structure(tokensOf(renderSummary(filled([..."abcdef"]))));
  const property = fc.property(fc.array(hostile, { minLength: 6, maxLength: 6 }), fc.nat(2000), (texts, maxBytes) => {
    expect(structure(expectNothingLive(renderSummary(filled(texts))))).toEqual(expected);
    expectNothingLive(renderComment(filled(texts).findings[0]));
    const short = renderSummary(filled(texts), { maxBytes });
    expectNothingLive(short);
    expect(Buffer.byteLength(short)).toBeLessThanOrEqual(maxBytes);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("ordinary prose reads as it was written", () => {
  const text = "Use `a < b`, not Map<K, V> or __init__ (see @types/node). **Why:** 2 * 3\n- one\n\n```js\nx`y`\n```";
  expect(markdown.render(safeMarkdown(text))).toBe(
    "<p>Use <code>a &lt; b</code>, not Map&lt;K, V&gt; or __init__ (see <code>@types/node</code>). " +
      "<strong>Why:</strong> 2 * 3</p>\n<ul>\n<li>one</li>\n</ul>\n" +
      '<pre><code class="language-js">x`y`\n</code></pre>\n',
  );
});

test.each(["a`b", "`a`", " a ", "my file|*.js", "``"])("inline code keeps %j", (text) => {
  expect(tokensOf(`x ${inlineCode(text)}`)[2]).toMatchObject({ type: "code_inline", content: text });
});

test("plain text holds no escape, control character or runner command", async () => {
  expect(
    plainText("\u001b[31mred\u001b]8;;https://a.example\u0007\u202e\0\r  ::add-mask::x ##[error]\tstd::move"),
  ).toBe("red\n  : :add-mask::x ## [error]\tstd::move");
  expect(oneLine(" a\r\n\tb ")).toBe("a b");
  const property = fc.property(hostile, (text) => {
    expect(plainText(text)).not.toMatch(RUNNER_COMMAND);
    expect(plainText(text).replace(/[\n\t]/g, "")).not.toMatch(/[\p{Cc}\u202e]/u);
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a suggestion is one click only where that writes exactly what was meant", () => {
  const fences = (overrides, oneClick = true) =>
    tokensOf(renderComment(finding(overrides), { oneClick })).flatMap((t) =>
      t.type === "fence" ? [t.info, t.content] : [],
    );
  expect(fences({ suggestion: "\t\ta = `\n```\n`;" })).toEqual(["suggestion", "\t\ta = `\n```\n`;\n"]);
  expect(fences({ suggestion: "" })).toEqual(["suggestion", ""]);
  expect(fences({ suggestion: "a" }, false)).toEqual(["", "a\n"]);
  expect(fences({ suggestion: "" }, false)).toEqual([]);
  for (const suggestion of ["a\u202e", 'key = "[masked secret]"', "<!-- state -->"]) {
    expect(fences({ suggestion })[0]).toBe("");
  }
  expect(fences({ suggestion: "a", side: "LEFT" })[0]).toBe("");
  expect(fences({ suggestion: "a", unverified: true })[0]).toBe("");
});

test.each(["&", "界", "`", "@a ", "<!--`"])("a comment full of %j stays within GitHub's limit", (unit) => {
  const text = unit.repeat(100_000);
  const comment = renderComment(finding({ title: text, message: text, fix: text, suggestion: text.slice(0, 6000) }));
  expect(Buffer.byteLength(comment)).toBeLessThan(65_000);
});
