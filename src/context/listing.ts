import type { Change } from "../change/change.ts";
import type { DiffLine } from "../change/hunks.ts";
import { truncate } from "../support/text.ts";
import { numberLine, printable } from "./numbering.ts";
import { enclosing, holds, linesOf, type Outline, type Span } from "./outline.ts";

const MAX_NAME_LENGTH = 40;
const GAP_LENGTH = "@@ \n".length + MAX_NAME_LENGTH;

/** Chosen lines of one file, each once and in order, with the marks of the diff. */
export class Listing {
  readonly #lines: string[];
  readonly #shown = new Set<number>();
  readonly #added = new Set<number>();
  /** By the head's line that they stood before. */
  readonly #removed = new Map<number, Map<number, string>>();

  constructor(lines: string[]) {
    this.#lines = lines;
  }

  show(spans: Span[]): void {
    for (const line of this.#missing(spans)) this.#shown.add(line);
  }

  /** The text of a removed line is the base's, since a secret of several lines is only known in its whole file. */
  async showDiff({ sources, secrets }: Change, path: string, diff: DiffLine[]): Promise<void> {
    const base = diff.some(({ mark }) => mark === "-") ? await sources.lines(path, "LEFT") : [];
    for (const { mark, text, oldLine, newLine } of diff) {
      if (mark === "+") this.#added.add(newLine);
      if (mark !== "-") this.#shown.add(newLine);
      else {
        const removed = this.#removed.get(newLine) ?? new Map<number, string>();
        this.#removed.set(newLine, removed.set(oldLine, base?.[oldLine - 1] ?? secrets.mask(text)));
      }
    }
  }

  /** At most how many characters it would add to show these. */
  cost(spans: Span[]): number {
    const missing = this.#missing(spans);
    const isApart = (span: Span): boolean => !this.#shown.has(span.start - 1) && missing.some((n) => holds(span, n));
    const gaps = spans.filter(isApart).length * GAP_LENGTH;
    return missing.reduce((sum, line) => sum + numberLine(this.#lines[line - 1] ?? "", line).length + 1, gaps);
  }

  render(outline: Outline, maxLineLength?: number): string[] {
    const rows: string[] = [];
    let next = 1;
    for (const line of [...new Set([...this.#shown, ...this.#removed.keys()])].sort((a, b) => a - b)) {
      if (line > next) {
        const holder = enclosing(outline, line).findLast(({ name, start }) => name && start < line);
        if (holder || rows.length > 0)
          rows.push(`@@ ${truncate(printable(holder?.name ?? ""), MAX_NAME_LENGTH)}`.trimEnd());
      }
      for (const [oldLine, text] of [...(this.#removed.get(line) ?? [])].sort(([a], [b]) => a - b)) {
        rows.push(numberLine(text, oldLine, "-", maxLineLength));
      }
      const text = this.#shown.has(line) ? this.#lines[line - 1] : undefined;
      if (text !== undefined) rows.push(numberLine(text, line, this.#added.has(line) ? "+" : " ", maxLineLength));
      next = text === undefined ? line : line + 1;
    }
    return rows;
  }

  #missing(spans: Span[]): number[] {
    const inFile = spans.map(({ start, end }) => ({
      start: Math.max(1, start),
      end: Math.min(end, this.#lines.length),
    }));
    return [...new Set(inFile.flatMap(linesOf))].filter((line) => !this.#shown.has(line));
  }
}
