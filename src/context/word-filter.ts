const WORD_BYTES = Uint8Array.from({ length: 256 }, (_, byte) => Number(/\w/.test(String.fromCharCode(byte))));

const mix = (hash: number, byte: number): number => Math.imul(hash ^ byte, 0x01000193) + 1;

export const hashOfWord = (word: string): number => Buffer.from(word).reduce(mix, 0);

/** A Bloom filter of a file's words: one pass to build, and then no need to read the file for a word that it lacks. */
export class WordFilter {
  readonly #bits: Uint8Array;
  readonly #mask: number;

  constructor(bytes: Uint8Array) {
    this.#mask = 2 ** Math.ceil(Math.log2(bytes.length + 256)) - 1;
    this.#bits = new Uint8Array((this.#mask + 1) / 8);
    let hash = 0;
    for (let index = 0; index <= bytes.length; index++) {
      const byte = index < bytes.length ? (bytes[index] as number) : 0;
      if (WORD_BYTES[byte]) hash = mix(hash, byte);
      else if (hash !== 0) {
        this.#set(hash & this.#mask);
        this.#set((hash >>> 13) & this.#mask);
        hash = 0;
      }
    }
  }

  mayHold(hash: number): boolean {
    return this.#isSet(hash & this.#mask) && this.#isSet((hash >>> 13) & this.#mask);
  }

  #set(bit: number): void {
    this.#bits[bit >> 3] = (this.#bits[bit >> 3] as number) | (1 << (bit & 7));
  }

  #isSet(bit: number): boolean {
    return ((this.#bits[bit >> 3] as number) & (1 << (bit & 7))) !== 0;
  }
}
