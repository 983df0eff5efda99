import type { DiffLine } from "../change/hunks.ts";

const MAX_LINE_LENGTH = 10_000;

/** How to read the lines, for a prompt. */
export const LINE_LEGEND =
  "`12|` is line 12 of the new version, `+13|` an added line, `-14|` a removed line by its old number (side LEFT). " +
  "`@@ name` marks skipped lines and names the definition that goes on.";

// Some readers end a line at each of these, which would let a file forge a heading.
const LINE_BREAKERS = /[\n\v\r\x85\u2028\u2029]/g;

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

export function numberLine(text: string, line: number, mark: DiffLine["mark"] = " ", limit = MAX_LINE_LENGTH): string {
  const cut = text.length > limit ? ` [line cut: ${text.length - limit} more characters]` : "";
  const shown = cut ? text.slice(0, limit).toWellFormed() : text;
  return `${mark.trim()}${line}|${shown.replace(LINE_BREAKERS, escaped)}${cut}`;
}

export function numberLines(lines: string[], firstLine: number): string {
  return lines.map((text, index) => numberLine(text, firstLine + index)).join("\n");
}

/** A path or name that stays on its heading's line. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]/gu, escaped);
}
