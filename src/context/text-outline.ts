import { type Definition, isComment, type Outline } from "./outline.ts";

// The patterns backtrack, so they only see lines as short as people write them.
const MAX_LINE_LENGTH = 240;
const MAX_DEFINITION_LINES = 2000;

const STATEMENT =
  /^(if|else|elif|elsif|unless|for|foreach|while|until|do|switch|case|when|match|catch|try|return|throw|raise|new|await|yield|assert|with|using|go|defer|delete|import|from|not|and|or|print|puts|echo)\b(?!\w)/;

const SHAPES: [Definition["kind"], RegExp][] = [
  ["type", /^type (\w+)/],
  [
    "function",
    /^\s*(?:[\w()"@]+ )*(?:defp?|defmacro|fn|func?|function\*?|sub|proc|macro_rules!) +(?:\([^)]*\) *)?(?:\w+[.:])*&?([\w$]+)/,
  ],
  ["function", /^\s*# *define +(\w+)/],
  [
    "type",
    /^\s*(?:[\w()]+ )*(?:class|struct|enum|union|interface|trait|type|module|record|object|protocol) +(?:\w+::)*(\w+)(?! *[*;,)]| +\w+ *[;,=()[]|\w)/,
  ],
  ["type", /^(?:\}|typedef .*?) *\b(\w+);/],
  ["function", /^\s*(?:\w+ )*([\w$]+) *[:=] *(?:async )?(?:function\b|(?:\([^()]*\)|\w+)(?:: [^=]+)? =>)/],
  ["value", /^(?:[\w()]+ )*(?:const|let|var|val|static) (?:mut )?([\w$]+) *(?:[:=;]|[\w.*[\]]+ =|$)/],
  ["value", /^(?:\w[\w *]*[ *])?(\w+)(?:\[\w*\])?(?:: [^=]+)? *=(?!=)/],
  ["value", /^\s+(?:[\w<>[\],.]+ )*([A-Z]\w+) *=(?![=>])/],
  [
    "function",
    /^\s*(?:(?!new )[<@]?\w(?:[\w<>[\],.?]|::)*[ *&]+)+(?:\w+::)*#?([\w$]+)(?:<[^()]*>)?\((?:[^;]*$|.*\) *\{.*\}$)/,
  ],
  ["function", /^\s*#?([\w$]+)(?:<[^()]*>)? ?\([^()"']*\)(?:: [^;]+)? *\{$/],
];

/** What a line seems to define, in any language. */
export function definedOn(line: string): Pick<Definition, "name" | "kind"> | undefined {
  if (line.length > MAX_LINE_LENGTH || STATEMENT.test(line.trimStart()) || isComment(line)) return undefined;
  for (const [kind, shape] of SHAPES) {
    const name = shape.exec(line)?.[1];
    if (name) return { name, kind };
  }
  return undefined;
}

/** The last line of what starts at `start`: all that is indented deeper, and the line that closes it. */
function blockEnd(lines: string[], start: number): number {
  const depth = lines[start - 1]?.search(/\S/) ?? 0;
  let end = start;
  for (let line = start + 1; line <= Math.min(lines.length, start + MAX_DEFINITION_LINES); line++) {
    const text = lines[line - 1] ?? "";
    const indent = text.search(/\S/);
    if (indent < 0 || /^(#|\w+:$)/.test(text)) continue;
    if (indent <= depth) {
      const goesOn = /^\s*(\{|[)\]}].*[{(:=[]$|\)$|where\b|rescue\b|ensure\b|else\b)/.test(text);
      if (indent < depth) return end;
      if (!goesOn) return /^\s*([)\]}]|end\b)/.test(text) ? line : end;
    }
    end = line;
  }
  return end;
}

/** An outline from the look of lines and their indentation, for code that no grammar reads. */
export function textOutline(lines: string[], skip: (line: number) => boolean = () => false): Outline {
  return lines.flatMap((text, index) => {
    const defined = skip(index + 1) ? undefined : definedOn(text);
    return defined ? { ...defined, start: index + 1, end: blockEnd(lines, index + 1) } : [];
  });
}
