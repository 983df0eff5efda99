import type { Change, ChangedFile } from "../change/change.ts";
import { addedLines, removedLines } from "../change/hunks.ts";
import type { Candidate } from "../report/report.ts";
import { findingAt, type Remark } from "./finding.ts";
import { codeOnly, type Language, languageOf } from "./languages.ts";
import { isTestPath } from "./paths.ts";

const MAX_LINE = 500;

interface Statement {
  patterns: Partial<Record<Language, RegExp>>;
  /** Given the lines without their comments and literals, and the index of one that matches. */
  applies?: (path: string, code: string[], index: number) => boolean;
}

const FOCUSED_TEST: Statement & Remark = {
  check: "focused-test",
  patterns: {
    js: /^\s*((describe|context|suite|it|test)(\.\w+)?\.only(\.\w+)?\s*[(`"]|f(it|describe)\(\s*["'`])/,
    ruby: /^\s*(f(it|describe|context)\s+["'A-Z]|(it|describe|context)\s.*,\s*(:focus|focus: true)\b)/,
    go: /^\s*(var _ = )?F(It|Describe|Context|When)\(/,
  },
  // A helper that offers `only`, or picks it by a condition, focuses nothing yet.
  applies: (path, code, index) =>
    isTestPath(path) && !code.slice(Math.max(index - 2, 0), index).some((line) => /\.only =|\bif \(.*only/i.test(line)),
  severity: "warning",
  category: "bug",
  title: "A focused test switches the others off",
  message: "The runner leaves out every test that is not focused, so the suite passes without running them.",
  fix: "Remove the focus.",
};

const SKIPPED_TEST: Statement & Remark = {
  check: "skipped-test",
  // Only skips without a condition.
  patterns: {
    js: /^\s*((describe|context|suite|it|test)(\.\w+)?\.skip|x(it|test|describe))(\.each\b|\(\s*["'`])/,
    python: /^\s*@(pytest\.mark|unittest)\.skip\b/,
    ruby: /^\s*x(it|describe|context|specify)\s+["'A-Z]/,
    go: /^\tt\.Skip(f|Now)?\(/,
    rust: /^\s*#\[ignore\]/,
    jvm: /^\s*@(Disabled|Ignore)\b/,
    csharp: /^\s*\[(Ignore\b|(Fact|Theory)\(Skip\b)/,
  },
  applies: (path, code, index) => {
    // Go skips from inside a test, so only its first statement is sure to run.
    if (path.endsWith(".go"))
      return /^func Test/.test(code.slice(Math.max(index - 5, 0), index).findLast((line) => line.trim()) ?? "");
    return path.endsWith(".rs") || isTestPath(path);
  },
  severity: "warning",
  category: "convention",
  title: "A test is switched off",
  message: "It is skipped on every run, so nothing will notice if what it covers breaks.",
  fix: "Make it pass, or delete it if the behaviour is gone.",
};

const DEBUG_LEFTOVER: Statement & Remark = {
  check: "debug-leftover",
  patterns: {
    js: /(^|[;{)])\s*debugger\s*(;|}|$|\/[/*])/,
    python: /(^|[;:])\s*(breakpoint|(i?pdb|pudb)\.set_trace)\(\)/,
    ruby: /(?<![\w.])binding\.(pry|irb|break)\b|^\s*(byebug|debugger)\s*$/,
    rust: /(?<!\w)dbg!\s*\(/,
    csharp: /^\s*(System\.Diagnostics\.)?Debugger\.(Break|Launch)\(\)/,
    php: /^\s*(dd|xdebug_break)\(/,
  },
  // Rust shows a test's output only when it fails, so people keep dbg! there.
  applies: (path) => !(path.endsWith(".rs") && isTestPath(path)),
  severity: "warning",
  category: "bug",
  title: "A debugging statement was left in",
  message: "It stops the program or dumps its data whenever this line runs.",
  fix: "Remove it.",
};

export const CONSOLE_LOG: Statement = { patterns: { js: /(?<![\w.])console\.log\(/ } };

/** The added lines on which a statement is code, not a comment or a string, and was not merely moved. */
export async function linesWith(change: Change, file: ChangedFile, statement: Statement): Promise<number[]> {
  const language = languageOf(file.path);
  const pattern = language && statement.patterns[language];
  if (!pattern) return [];
  const matches = (text = ""): boolean => text.length <= MAX_LINE && pattern.test(text);
  const suspects = addedLines(file.hunks).filter(({ text }) => matches(text));
  if (suspects.length === 0) return [];
  const removed = Map.groupBy(removedLines(file.hunks), ({ text }) => text.trim());
  const code = codeOnly((await change.sources.lines(file.path)) ?? [], language);
  return suspects
    .filter(({ newLine }) => matches(code[newLine - 1]) && (statement.applies?.(file.path, code, newLine - 1) ?? true))
    .filter(({ text }) => !removed.get(text.trim())?.pop())
    .map(({ newLine }) => newLine);
}

/** Focused tests, skipped tests and debugging statements. */
export async function leftoverStatements(change: Change, file: ChangedFile): Promise<Candidate[]> {
  // In an audit, a skipped test is an old decision.
  const statements = [FOCUSED_TEST, DEBUG_LEFTOVER, ...(change.scope.kind === "audit" ? [] : [SKIPPED_TEST])];
  const findings: Candidate[] = [];
  for (const { patterns, applies, ...remark } of statements) {
    const lines = await linesWith(change, file, { patterns, applies });
    if (lines.length > 0) findings.push(await findingAt(change, file.path, lines, remark));
  }
  return findings;
}
