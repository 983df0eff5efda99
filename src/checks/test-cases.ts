import { diffLines, type Hunk } from "../change/hunks.ts";
import type { Language } from "./languages.ts";

const MAX_LINE = 500;

/** The name is the last group that matched. Where an annotation marks a test, the name is on a later line. */
const DECLARATIONS: Record<Language, RegExp> = {
  js: /^\s*[xf]?(?:it|test)(?:\.(?!describe|step|before|after|use|extend|todo)\w+)*(?:(?<=\.\w*[iI]f)\(.*\))?(?:\(\s*(["'`])(.+?)\1\s*,|\.each\b|\($)/,
  python: /^\s*(?:async )?def (test\w*)\(/,
  ruby: /^\s*(?:def (test_\w+)|[xf]?(?:it|test|specify)[ (](["'])(.+)\2)/,
  go: /^func ((?:Test|Fuzz)(?!Main\b)\w*)\(/,
  rust: /^\s*#\[(?:\w+::)?test\b/,
  jvm: /^\s*@(?:Parameterized)?Test\b/,
  csharp: /^\s*\[(?:Fact|Theory|Test|TestMethod)\b/,
  php: /^\s*(?:public )?function (test\w+)\(/,
};
const NAME_BELOW = /\b(?:fn|void|fun|Task)\s+`?(\w[\w ]*)|^\s*["'`](.+)["'`],$/;

export interface TestCase {
  name: string;
  /** On the side that was asked for. */
  line: number;
  hunk: Hunk;
  /** The changed lines that follow the declaration, trimmed. */
  body: string[];
}

/** The tests whose declarations a diff adds or removes. */
export function testCases(hunks: Hunk[], language: Language, mark: "+" | "-"): TestCase[] {
  const cases: TestCase[] = [];
  for (const hunk of hunks) {
    let current: TestCase | undefined;
    for (const { mark: lineMark, text, oldLine, newLine } of diffLines([hunk])) {
      if ((lineMark !== mark && lineMark !== " ") || text.length > MAX_LINE) continue;
      const declaration = DECLARATIONS[language].exec(text);
      if (declaration) {
        const name = declaration.slice(1).findLast(Boolean) ?? "";
        current = lineMark === mark ? { name, line: mark === "-" ? oldLine : newLine, hunk, body: [] } : undefined;
        if (current) cases.push(current);
      } else if (current && lineMark === mark) {
        current.name ||= NAME_BELOW.exec(text)?.slice(1).find(Boolean) ?? "";
        current.body.push(text.trim());
      }
    }
  }
  return cases;
}
