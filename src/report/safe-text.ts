import { collapseSpace } from "../support/text.ts";

// Node's stripVTControlCharacters is quadratic on sequences that never end.
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it finds
const TERMINAL_ESCAPE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))/g;
// Joiners stay, as Persian and emoji need them.
const UNPRINTABLE = /[[\p{Cc}\p{Bidi_Control}\u200b\u2060\ufeff\u{e0000}-\u{e007f}]--[\n\t]]/gv;
// A runner reads "::name::" after any space at a line's start, and "##[name]" anywhere.
const LINE_COMMAND = /^((?:[^\S\n]|\p{Cf})*:)(?=\p{Cf}*:.*:\p{Cf}*:)/gmu;
const INLINE_COMMAND = /(?<=#\p{Cf}{0,99}#\p{Cf}{0,99})\[/gu;

const FENCE = /^[ \t]*(`{3,}(?=[^`]*$)|~{3,})[ \t]*(\S*)/;
const CODE_SPAN_OR_WORD = /(?<!`)(`{1,9})(?!`)(.{1,2000}?)(?<!`)\1(?!`)|[!-_a-~]+/g;
// GitHub finds mentions, references and links after it has parsed the Markdown, so escapes do not stop it. Code does.
const LIVE = /@[\w.-]|#\d|:\/\/|www\.|gh-\d|mailto:|xmpp:/i;
const ACTIVE_LANGUAGE = /^(suggestion|mermaid|math|geojson|topojson|stl)/i;
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "`": "&#96;" };

/** Text that a terminal or a runner's log only shows: no escapes, control or bidi characters, or workflow commands. */
export function plainText(text: string): string {
  return text
    .toWellFormed()
    .replace(TERMINAL_ESCAPE, "")
    .replace(/\r\n?|[\u0085\u2028\u2029]/g, "\n")
    .replace(UNPRINTABLE, "")
    .replace(LINE_COMMAND, "$1 ")
    .replace(INLINE_COMMAND, " [");
}

/** Plain text on one line. It is not escaped for Markdown. */
export function oneLine(text: string): string {
  return plainText(collapseSpace(plainText(text)));
}

/** State is kept in HTML comments and read from the raw body, so not even code may hold the start of one. */
export function inertCode(code: string): string {
  return plainText(code).replaceAll("<!--", "<!\u2060--");
}

function backticksFor(code: string, least: number): string {
  return "`".repeat(code.matchAll(/`+/g).reduce((length, [run]) => Math.max(length, run.length + 1), least));
}

export function inlineCode(text: string): string {
  // GitHub's parser gives up on a span with very long delimiters.
  const code =
    inertCode(
      plainText(text)
        .replaceAll("\n", " ")
        .replace(/`{20,}/g, "```…"),
    ) || " ";
  const ticks = backticksFor(code, 1);
  const padding = /^[` ]|[` ]$/.test(code) && code.trim() ? " " : "";
  return `${ticks}${padding}${code}${padding}${ticks}`;
}

/** Must start a line. */
export function codeBlock(code: string, language = ""): string {
  const body = inertCode(code).replace(/`{200,}/g, "```…");
  const fence = backticksFor(body, 3);
  return `${fence}${language}\n${body && `${body}\n`}${fence}`;
}

function escapeProse(text: string): string {
  return text
    .replace(/[\\[\]*|~$]|(?<![\p{L}\d])[#_]|_(?![\p{L}\d])/gu, "\\$&")
    .replace(/[&<>`]/g, (character) => ENTITIES[character] ?? "")
    .replace(/(?<!\S)\\\*\\\*(\w[^*]{0,200}?)\\\*\\\*(?![\w\\])/g, "**$1**");
}

/** Where the part of a word that GitHub would bring to life starts and ends, without the punctuation around it. */
function liveRange(word: string): [number, number] {
  let end = word.length;
  while (".,;!?)\"'".includes(word.charAt(end - 1)) && end > 1) end--;
  return [word.search(/[^("']/), end];
}

/** One line of others' prose, in which only code spans and bold text keep their meaning. */
export function safeInline(text: string): string {
  const line = oneLine(text);
  let [output, position] = ["", 0];
  for (const { 0: word, 2: span, index } of line.matchAll(CODE_SPAN_OR_WORD)) {
    if (span === undefined && !LIVE.test(word)) continue;
    const [start, end] = span === undefined ? liveRange(word) : [0, word.length];
    // Two spans that touch would fuse their delimiters.
    output += escapeProse(line.slice(position, index + start)) || (output && " ");
    output += inlineCode(span?.trim() ?? word.slice(start, end));
    position = index + end;
  }
  return output + escapeProse(line.slice(position));
}

/** Dashes alone would turn the line above into a heading or a table. */
function safeLine(line: string): string {
  return safeInline(line.replace(/^\s*\* /, "- ")).replace(/^(?=[-=: ]+$)/, "\\");
}

/**
 * Others' Markdown, written anew so that only paragraphs, lists, bold text and code remain. Every fence is closed.
 * The result must start a line.
 */
export function safeMarkdown(text: string): string {
  const lines = plainText(text).split("\n").values();
  const output: string[] = [];
  for (const line of lines) {
    const [, fence, info = ""] = FENCE.exec(line) ?? [];
    if (!fence) {
      output.push(safeLine(line));
      continue;
    }
    const closes = (next: string): boolean => next.trim().startsWith(fence) && /^(`+|~+)$/.test(next.trim());
    const code: string[] = [];
    for (const next of lines) {
      if (closes(next)) break;
      code.push(next);
    }
    output.push(codeBlock(code.join("\n"), /^[\w+#-]{1,20}$/.test(info) && !ACTIVE_LANGUAGE.test(info) ? info : ""));
  }
  return output.join("\n").trim();
}
