import { posix } from "node:path";

/** Each grammar's file in its package, and the extensions that it reads. */
export const GRAMMARS = {
  typescript: { wasm: "tree-sitter-typescript/tree-sitter-typescript.wasm", extensions: "ts mts cts" },
  tsx: { wasm: "tree-sitter-typescript/tree-sitter-tsx.wasm", extensions: "tsx" },
  javascript: { wasm: "tree-sitter-javascript/tree-sitter-javascript.wasm", extensions: "js jsx mjs cjs" },
  python: { wasm: "tree-sitter-python/tree-sitter-python.wasm", extensions: "py pyi" },
  go: { wasm: "tree-sitter-go/tree-sitter-go.wasm", extensions: "go" },
  java: { wasm: "tree-sitter-java/tree-sitter-java.wasm", extensions: "java" },
  rust: { wasm: "tree-sitter-rust/tree-sitter-rust.wasm", extensions: "rs" },
  ruby: { wasm: "tree-sitter-ruby/tree-sitter-ruby.wasm", extensions: "rb rake" },
  c: { wasm: "tree-sitter-c/tree-sitter-c.wasm", extensions: "c h" },
  cpp: { wasm: "tree-sitter-cpp/tree-sitter-cpp.wasm", extensions: "cc cpp cxx hh hpp hxx" },
  csharp: { wasm: "tree-sitter-c-sharp/tree-sitter-c_sharp.wasm", extensions: "cs" },
  php: { wasm: "tree-sitter-php/tree-sitter-php.wasm", extensions: "php" },
};

export type Grammar = keyof typeof GRAMMARS;

const byExtension = (groups: [string, string][]): Map<string, string> =>
  new Map(groups.flatMap(([name, extensions]) => extensions.split(" ").map((extension) => [extension, name] as const)));

const GRAMMAR_OF = byExtension(Object.entries(GRAMMARS).map(([name, { extensions }]) => [name, extensions]));

const FAMILY_OF = byExtension([
  ["js", "ts mts cts tsx js jsx mjs cjs vue svelte astro"],
  ["c", "c h cc cpp cxx hh hpp hxx m mm cu"],
  ["java", "java kt kts scala groovy"],
  ["py", "py pyi pyx"],
  ["rb", "rb rake erb"],
  ["sh", "sh bash zsh"],
  ["ex", "ex exs"],
]);

const NOT_CODE = /^(|md|mdx|rst|txt|adoc|json[c5l]?|ya?ml|toml|ini|cfg|xml|html?|svg|csv|tsv|css|po|lock|mod|sum)$/;

const extensionOf = (path: string): string => posix.extname(path).slice(1).toLowerCase();

export function grammarOf(path: string, lines: string[]): Grammar | undefined {
  const extension = extensionOf(path);
  if (extension === "h" && lines.some((line) => /^(namespace|class|template)\b/.test(line))) return "cpp";
  return GRAMMAR_OF.get(extension) as Grammar | undefined;
}

/** Files of one family can use each other's names. Prose and data have none. */
export function familyOf(path: string): string | undefined {
  const extension = extensionOf(path);
  return NOT_CODE.test(extension) ? undefined : (FAMILY_OF.get(extension) ?? extension);
}
