import { basename } from "node:path/posix";
import type { Change, ChangedFile } from "../change/change.ts";
import { addedLines, removedLines } from "../change/hunks.ts";
import type { Candidate } from "../report/report.ts";
import { inlineCode } from "../report/safe-text.ts";
import { plural } from "../support/text.ts";
import { findingAt, listed } from "./finding.ts";
import { codeOnly, languageOf } from "./languages.ts";
import { isProsePath, isTestPath } from "./paths.ts";
import { type TestCase, testCases } from "./test-cases.ts";

const wordsOf = (text: string): string[] => text.match(/[A-Za-z_]\w{2,}/g) ?? [];
const subjectOf = (path: string): string =>
  basename(path)
    .replace(/\..*/, "")
    .replace(/^test_|[_-]?(tests?|spec)$/i, "");

function casesIn({ path, oldPath, hunks }: ChangedFile, mark: "+" | "-"): TestCase[] {
  const language = languageOf(path);
  const holdsTests = language === "rust" || isTestPath(mark === "-" ? oldPath : path);
  return language && holdsTests ? testCases(hunks, language, mark) : [];
}

/** Removed tests that were not moved, renamed, rewritten or merged into another. */
function lostTests(files: ChangedFile[]): [ChangedFile, TestCase[]][] {
  const losses = files.map((file) => [file, casesIn(file, "-")] as const).filter(([, cases]) => cases.length > 0);
  if (losses.length === 0) return [];
  const addedNames = new Set(files.flatMap((file) => casesIn(file, "+")).map(({ name }) => name));
  const addedText = new Set(files.flatMap((file) => addedLines(file.hunks)).map(({ text }) => text.trim()));
  const wasMoved = ({ name, body }: TestCase): boolean => {
    const telling = body.filter((line) => line.length > 8);
    return addedNames.has(name) || telling.filter((line) => addedText.has(line)).length > telling.length / 2;
  };
  return losses.map(([file, removed]) => {
    const added = casesIn(file, "+");
    const rewritten = new Set(added.map(({ hunk }) => hunk));
    const isLost = (test: TestCase): boolean => test.name !== "" && !rewritten.has(test.hunk) && !wasMoved(test);
    // A file that gains a test for every two that it loses is being consolidated.
    return [file, 2 * added.length >= removed.length ? [] : removed.filter(isLost)];
  });
}

/** The names that the change takes out of a source file altogether. */
async function vanishedWords(change: Change, sources: ChangedFile[]): Promise<Set<string>> {
  const vanished = new Set<string>();
  for (const file of sources) {
    // Rust keeps tests beside the code, and their own words say nothing.
    const testText = new Set(casesIn(file, "-").flatMap(({ body }) => body));
    const removed = removedLines(file.hunks).filter(({ text }) => !testText.has(text.trim()));
    if (removed.length === 0) continue;
    const remaining = new Set(((await change.sources.lines(file.path)) ?? []).flatMap(wordsOf));
    for (const word of removed.flatMap(({ text }) => wordsOf(text))) if (!remaining.has(word)) vanished.add(word);
  }
  return vanished;
}

/** Words that the tests which remain use too are the language's or the framework's, and name nothing that is gone. */
async function orphanedTests(
  change: Change,
  file: ChangedFile,
  tests: TestCase[],
  gone: Set<string>,
): Promise<TestCase[]> {
  const language = languageOf(file.path);
  const code = language ? codeOnly((await change.sources.lines(file.path, "LEFT")) ?? [], language) : [];
  const stillUsed = new Set(((await change.sources.lines(file.path)) ?? []).flatMap(wordsOf));
  const coversGoneCode = ({ body }: TestCase): boolean =>
    body.flatMap(wordsOf).some((word) => gone.has(word) && !stillUsed.has(word));
  // A declaration inside a string or a comment was never a test.
  return tests.filter((test) => code[test.line - 1]?.trim() && !coversGoneCode(test));
}

/** Tests that are deleted while the code that they test stays. */
export async function deletedTests(change: Change, files: ChangedFile[]): Promise<Candidate[]> {
  const losses = lostTests(files).filter(([, tests]) => tests.length > 0);
  if (losses.length === 0) return [];
  const sources = files.filter(({ path }) => !isTestPath(path) && !isProsePath(path));
  const goneSubjects = new Set(sources.filter(({ status }) => status === "deleted").map(({ path }) => subjectOf(path)));
  const gone = await vanishedWords(change, sources);
  const findings: Candidate[] = [];
  for (const [file, lost] of losses) {
    const tests = goneSubjects.has(subjectOf(file.path)) ? [] : await orphanedTests(change, file, lost, gone);
    const [first] = tests;
    if (!first) continue;
    const remark = {
      check: "deleted-test",
      severity: "warning",
      category: "convention",
      title: `${plural(tests.length, "test")} deleted without a replacement`,
      message: `The change removes ${listed(tests.map(({ name }) => inlineCode(name)))}, and the code under test seems to stay.`,
      fix: "If a test failed, fix the code or update the test. If it is obsolete, say why in the description.",
    } as const;
    findings.push(await findingAt(change, file.path, [first.line], remark, "LEFT"));
  }
  return findings;
}
