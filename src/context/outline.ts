/** Lines from 1, both ends included. */
export interface Span {
  start: number;
  end: number;
}

export interface Definition extends Span {
  /** Empty for a callback or a block. */
  name: string;
  kind: "function" | "type" | "value";
}

/** A file's definitions, each before those that it holds. */
export type Outline = Definition[];

const MAX_PREAMBLE_LINES = 12;

export const sizeOf = ({ start, end }: Span): number => end - start + 1;

export const holds = ({ start, end }: Span, line: number): boolean => start <= line && line <= end;

export const linesOf = (span: Span): number[] => Array.from({ length: sizeOf(span) }, (_, index) => span.start + index);

export function around(line: number, reach: number, within: Span): Span {
  return { start: Math.max(within.start, line - reach), end: Math.min(within.end, line + reach) };
}

export function opening(span: Span, lines: number): Span {
  return { start: span.start, end: Math.min(span.end, span.start + lines - 1) };
}

/** The definitions that hold a line, outermost first. */
export function enclosing(outline: Outline, line: number): Definition[] {
  return outline.filter((definition) => holds(definition, line));
}

/** The outermost function of at most `maxLines` that holds a line, or else such a type or value. */
export function unitAt(outline: Outline, line: number, maxLines: number): Definition | undefined {
  const fitting = enclosing(outline, line).filter((definition) => sizeOf(definition) <= maxLines);
  return fitting.find(({ kind }) => kind === "function") ?? fitting[0];
}

export function isComment(line: string): boolean {
  return /^\s*(\/\/|\/\*|\*(\s|\/|$)|#(\s\s*(?!\s|define|if|include)|$|#)|--\s)/.test(line);
}

/** With the comments and annotations just above, which say what it promises. */
export function withPreamble(span: Span, lines: string[]): Span {
  let { start } = span;
  while (span.start - start < MAX_PREAMBLE_LINES) {
    const above = lines[start - 2] ?? "";
    if (!isComment(above) && !/^\s*(@[\w.]+(\(|$)|#\[)/.test(above)) break;
    start--;
  }
  return { start, end: span.end };
}
