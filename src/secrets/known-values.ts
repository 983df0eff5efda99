/** The shortest text that is looked for. Anything shorter would turn up by chance. */
const MIN_LENGTH = 8;

/** Four bits a character, so that a 32-bit hash forgets all but the last eight. */
const roll = (hash: number, code: number): number => ((hash << 4) + code) | 0;
const slotOf = (hash: number): number => Math.imul(hash, 0x9e3779b1) >>> 14;

function hashBefore(text: string, end: number): number {
  let hash = 0;
  for (let index = end - MIN_LENGTH; index < end; index++) hash = roll(hash, text.charCodeAt(index));
  return hash;
}

/** A set of strings that are all found in one pass over a text, however many they are and however often it grows. */
export class KnownValues {
  /** Each text, with the number of characters at its start and end that only tell where the value stands. */
  readonly #margins = new Map<string, [number, number]>();
  readonly #lengthsByStart = new Map<number, Set<number>>();
  readonly #endings = new Set<number>();
  readonly #slots = new Uint8Array(2 ** 18);

  add(value: string, before = "", after = ""): void {
    const text = before + value + after;
    if (text.length < MIN_LENGTH) return;
    const hash = hashBefore(text, MIN_LENGTH);
    this.#endings.add(hashBefore(text, text.length));
    this.#margins.set(text, [before.length, after.length]);
    this.#lengthsByStart.set(hash, (this.#lengthsByStart.get(hash) ?? new Set<number>()).add(text.length));
    this.#slots[slotOf(hash)] = 1;
  }

  /** Values that overlap get one replacement. */
  replaceIn(text: string, replacement: string): string {
    let [output, position] = ["", 0];
    for (const [start, end] of this.#find(text).sort(([a], [b]) => a - b)) {
      if (start >= position) output += text.slice(position, start) + replacement;
      position = Math.max(position, end);
    }
    return output + text.slice(position);
  }

  #find(text: string): [number, number][] {
    if (this.#margins.size === 0) return [];
    const ranges: [number, number][] = [];
    const slots = this.#slots;
    for (let index = 0, hash = 0; index < text.length; index++) {
      hash = roll(hash, text.charCodeAt(index));
      const start = index + 1 - MIN_LENGTH;
      if (slots[slotOf(hash)] === 0 || start < 0) continue;
      for (const length of this.#lengthsByStart.get(hash) ?? []) {
        if (start + length > text.length || !this.#endings.has(hashBefore(text, start + length))) continue;
        const margins = this.#margins.get(text.slice(start, start + length));
        if (margins) ranges.push([start + margins[0], start + length - margins[1]]);
      }
    }
    return ranges;
  }
}
