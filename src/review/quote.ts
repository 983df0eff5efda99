export interface Span {
  line: number;
  endLine: number;
}

export interface QuoteMatch extends Span {
  /** The quote covers its lines from end to end. */
  isWhole: boolean;
}

const squeeze = (text: string): string => text.replace(/\s+/g, "");
const ELISION = /^(\/\/|#)?(\.\.\.|…)$/;
// What a model copies along with the code: a line's number and its mark in the diff.
const GUTTER = /^\s*(?:[+-]?\s*\d+\s*[|:]?\s?)?[+-]?/;

function matchesOf(code: { text: string; line: number }[], wanted: string[]): QuoteMatch[] {
  return code.flatMap((first, start) => {
    if (!wanted.every((part, offset) => code[start + offset]?.text.includes(part))) return [];
    const isWhole = wanted.every((part, offset) => code[start + offset]?.text === part);
    return { line: first.line, endLine: code[start + wanted.length - 1]?.line ?? first.line, isWhole };
  });
}

export function distance(a: Span, b: Span): number {
  return Math.max(0, a.line - b.endLine, b.line - a.endLine);
}

/** Every place where the quote stands, whatever its spacing, nearest to `near` first. */
export function findQuote(lines: string[], quote: string, near: Span): QuoteMatch[] {
  const code = lines.map((text, index) => ({ text: squeeze(text), line: index + 1 })).filter(({ text }) => text);
  const quoteLines = quote.split("\n").filter((line) => !line.startsWith("```"));
  for (const reading of [quoteLines, quoteLines.map((line) => line.replace(GUTTER, ""))]) {
    const parts = reading.map(squeeze).filter(Boolean);
    const elided = parts.findIndex((part, index) => index > 0 && ELISION.test(part));
    const matches = parts.length > 0 ? matchesOf(code, elided > 0 ? parts.slice(0, elided) : parts) : [];
    if (matches.length === 0) continue;
    return matches.sort(
      (a, b) => distance(a, near) - distance(b, near) || Math.abs(a.line - near.line) - Math.abs(b.line - near.line),
    );
  }
  return [];
}
