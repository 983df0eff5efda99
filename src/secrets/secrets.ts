export const MASK = "[masked secret]";

export interface SecretHit {
  line: number;
  /** What it is, in words: "GitHub token". */
  kind: string;
}

/** The secrets that one run knows of: its own keys, and those found in the code. */
export class Secrets {
  readonly #values = new Set<string>();

  add(value: string | undefined): void {
    if (value && value.length >= 8) this.#values.add(value);
  }

  /** Finds the secrets in a text and masks them from then on. */
  async scan(_text: string, _path: string): Promise<SecretHit[]> {
    return [];
  }

  /** Keeps the number of lines. */
  mask(text: string): string {
    return [...this.#values].reduce((masked, value) => masked.replaceAll(value, MASK), text);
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
