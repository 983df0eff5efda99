import { KnownValues } from "./known-values.ts";
import type { Match } from "./match.ts";
import { patternMatches } from "./patterns.ts";
import { presetMatches } from "./preset.ts";

export const MASK = "[masked secret]";

export interface SecretHit {
  line: number;
  /** Set for a secret of several lines. */
  endLine?: number;
  /** What it is, in words: "GitHub token". */
  kind: string;
  /** Known by the name or URL around it, and not by a format of its own. */
  isPassword?: boolean;
}

function countLineEnds(text: string): number {
  return text.split("\n").length - 1;
}

/** The first match of each line, in one pass over the text. */
function hitsOf(text: string, matches: Match[]): SecretHit[] {
  const hits = new Map<number, SecretHit>();
  let [line, position] = [1, 0];
  for (const { kind, start, end, isPassword } of matches.toSorted((a, b) => a.start - b.start)) {
    line += countLineEnds(text.slice(position, start));
    position = start;
    const known = hits.get(line);
    if (known && (isPassword || !known.isPassword)) continue;
    const endLine = end === undefined ? undefined : line + countLineEnds(text.slice(start, end));
    hits.set(line, { line, endLine, kind, isPassword });
  }
  return [...hits.values()];
}

/** The secrets that one run knows of: its own keys, and those found in the code. */
export class Secrets {
  readonly #known = new KnownValues();

  /** A value of several lines is masked line by line. */
  add(value: string | undefined): void {
    for (const line of value?.split(/[\r\n]/) ?? []) {
      if (!line.startsWith("-----")) this.#known.add(line.trim());
    }
  }

  /** Finds the secrets in a text and masks them from then on. Placeholders are not returned. */
  async scan(text: string, path: string): Promise<SecretHit[]> {
    const matches = [...(await presetMatches(text, path)), ...patternMatches(text, path)];
    for (const { values, inContext } of matches) {
      for (const value of values) this.add(value);
      if (inContext) this.#known.add(inContext.value, inContext.before, inContext.after);
    }
    // A vendor's placeholder is no more a secret for being assigned to "token".
    const harmless = new Set(
      matches.flatMap(({ isHarmless, isPassword, values }) => (isHarmless && !isPassword ? values : [])),
    );
    return hitsOf(
      text,
      matches.filter(({ isHarmless, values: [value = ""] }) => !isHarmless && !harmless.has(value)),
    );
  }

  /** Keeps the number of lines. */
  mask(text: string): string {
    return text
      .split(MASK)
      .map((part) => this.#known.replaceIn(part, MASK))
      .join(MASK);
  }

  /** Scans, then masks: for text that did not come through `Sources`. */
  async clean(text: string): Promise<string> {
    await this.scan(text, "");
    return this.mask(text);
  }

  /** A copy with every string in it masked. */
  maskAll<T>(value: T): T {
    return JSON.parse(JSON.stringify(value), (_key, item) => (typeof item === "string" ? this.mask(item) : item));
  }
}
