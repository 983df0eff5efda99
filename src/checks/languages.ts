import { extname } from "node:path/posix";

export type Language = "js" | "python" | "ruby" | "rust" | "go" | "jvm" | "csharp" | "php";

const EXTENSIONS: Record<Language, RegExp> = {
  js: /^\.([cm]?[jt]sx?|vue|svelte|astro)$/,
  python: /^\.py$/,
  ruby: /^\.(rb|rake)$/,
  rust: /^\.rs$/,
  go: /^\.go$/,
  jvm: /^\.(java|kts?|scala|groovy)$/,
  csharp: /^\.cs$/,
  php: /^\.php$/,
};

// Each pattern also ends at the end of the line or the text, so that an unclosed quote costs one pass.
const SLASH_COMMENT = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/;
const HASH_COMMENT = /#.*/;
const QUOTED = /"(?:[^"\\\n]+|\\[\s\S])*"?|'(?:[^'\\\n]+|\\[\s\S])*'?/;
const TRIPLE_QUOTED = /"""[\s\S]*?(?:"""|$)|'''[\s\S]*?(?:'''|$)/;
const TEMPLATE = /`(?:[^`\\]+|\\[\s\S])*`?/;
const REGEX_LITERAL = /(?<=[(,=:] ?)\/(?:[^/\\\n]|\\.){1,200}\//;
const HEREDOC = /<<[<~-]['"]?(?<tag>[A-Z_]+)\b[\s\S]*?(?:\n[ \t]*\k<tag>\b|$)/;
const RUST_LITERAL = /\br(?<fence>#{0,9})"[\s\S]*?(?:"\k<fence>|$)|"(?:[^"\\]+|\\[\s\S])*"?|'\\?.'/;

const NOT_CODE: Record<Language, RegExp[]> = {
  js: [SLASH_COMMENT, QUOTED, TEMPLATE, REGEX_LITERAL, /<!--[\s\S]*?(?:-->|$)/],
  python: [HASH_COMMENT, TRIPLE_QUOTED, QUOTED],
  ruby: [HASH_COMMENT, HEREDOC, QUOTED, /\n=begin[\s\S]*?(?:\n=end|$)/],
  rust: [SLASH_COMMENT, RUST_LITERAL],
  go: [SLASH_COMMENT, QUOTED, /`[^`]*`?/],
  jvm: [SLASH_COMMENT, TRIPLE_QUOTED, QUOTED],
  csharp: [SLASH_COMMENT, TRIPLE_QUOTED, QUOTED],
  php: [SLASH_COMMENT, HASH_COMMENT, HEREDOC, QUOTED],
};

export function languageOf(path: string): Language | undefined {
  const extension = extname(path).toLowerCase();
  return (Object.keys(EXTENSIONS) as Language[]).find((language) => EXTENSIONS[language].test(extension));
}

/** The lines with comments and literals emptied. A literal leaves a `"` where it began. */
export function codeOnly(lines: string[], language: Language): string[] {
  const notCode = new RegExp(NOT_CODE[language].map(({ source }) => source).join("|"), "g");
  return lines
    .map((line) => line.slice(0, 100_000))
    .join("\n")
    .replace(notCode, (text) => (/^["'`]/.test(text) ? '"' : "") + text.replace(/[^\n]+/g, ""))
    .split("\n");
}
