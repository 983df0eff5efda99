import { readFile } from "node:fs/promises";
import { setFlagsFromString } from "node:v8";
import { brotliDecompressSync } from "node:zlib";
import type { Parser } from "web-tree-sitter";
import { assetPath } from "../assets.ts";
import { remember } from "./cache.ts";
import { familyOf, type Grammar, grammarOf } from "./languages.ts";
import type { Outline } from "./outline.ts";
import { syntaxOutline } from "./syntax-outline.ts";
import { textOutline } from "./text-outline.ts";

export const RUNTIME = "web-tree-sitter";

const MAX_PARSED_LENGTH = 400_000;
const MAX_PARSE_MS = 3000;

async function readWasm(name: string): Promise<Buffer> {
  return brotliDecompressSync(await readFile(assetPath("dist", "grammars", `${name}.wasm.br`)));
}

async function loadRuntime(): Promise<typeof import("web-tree-sitter")> {
  // Optimising a grammar costs more time and memory than it saves on a few files, and it holds up the exit.
  setFlagsFromString("--liftoff-only");
  const [runtime, wasmBinary] = await Promise.all([import("web-tree-sitter"), readWasm(RUNTIME)]);
  await runtime.Parser.init({ wasmBinary, locateFile: (name: string) => name });
  return runtime;
}

/** Macros and syntax errors hide definitions from a grammar, so the text is asked about what lies between functions. */
function completed(parsed: Outline, lines: string[]): Outline {
  const known = new Uint8Array(lines.length + 1);
  for (const { kind, start, end } of parsed) known.fill(1, start, (kind === "type" ? start : end) + 1);
  const guessed = textOutline(lines, (line) => known[line] === 1);
  const names = new Set(parsed.map(({ name }) => name));
  return [...parsed, ...guessed.filter(({ name }) => !names.has(name))].sort((a, b) => a.start - b.start);
}

/** Finds a file's definitions. Tree-sitter and each grammar are loaded by the first file that needs them. */
export class Outliner {
  readonly #parsers = new Map<Grammar, Promise<Parser>>();
  #runtime: ReturnType<typeof loadRuntime> | undefined;

  async outline(path: string, lines: string[]): Promise<Outline> {
    if (!familyOf(path)) return [];
    // No file is left unreviewed because a parser gave up on it.
    const parsed = await this.parse(path, lines).catch(() => undefined);
    return completed(parsed ?? [], lines);
  }

  /** Undefined if there is no grammar for the file, or it is too much work. */
  async parse(path: string, lines: string[]): Promise<Outline | undefined> {
    const grammar = grammarOf(path, lines);
    const text = `${lines.join("\n")}\n`;
    if (!grammar || text.length > MAX_PARSED_LENGTH) return undefined;
    const parser = await remember(this.#parsers, grammar, () => this.#load(grammar));
    const deadline = performance.now() + MAX_PARSE_MS;
    parser.reset();
    const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
    try {
      return tree ? syntaxOutline(tree.rootNode) : undefined;
    } finally {
      tree?.delete();
    }
  }

  async #load(grammar: Grammar): Promise<Parser> {
    this.#runtime ??= loadRuntime();
    const [{ Language, Parser }, wasm] = await Promise.all([this.#runtime, readWasm(grammar)]);
    return new Parser().setLanguage(await Language.load(new Uint8Array(wasm)));
  }
}
