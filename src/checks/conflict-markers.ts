import type { Change, ChangedFile } from "../change/change.ts";
import { addedLines } from "../change/hunks.ts";
import type { Candidate } from "../report/report.ts";
import { findingAt } from "./finding.ts";
import { codeOnly, languageOf } from "./languages.ts";
import { isProsePath, isTestPath } from "./paths.ts";

// "=======" alone is also an underline. Prompts for code editors borrow the markers with labels of their own.
const MARKER = /^(<{7}|>{7})( (?!SEARCH|REPLACE)|$)/;

/** Which lines only show a conflict: a manual's fenced example, or a string in a test. */
function exampleLines(path: string, lines: string[]): boolean[] {
  const language = languageOf(path);
  if (language && isTestPath(path)) return codeOnly(lines, language).map((code) => code === "");
  if (!isProsePath(path)) return [];
  let inFence = false;
  return lines.map((line) => {
    if (/^\s*(```|~~~)/.test(line)) inFence = !inFence;
    return inFence;
  });
}

export async function conflictMarkers(change: Change, file: ChangedFile): Promise<Candidate[]> {
  const { path, hunks } = file;
  if (!hunks.some(({ lines }) => lines.some((line) => line.startsWith("+<<<<<<<") || line.startsWith("+>>>>>>>")))) {
    return [];
  }
  const isExample = exampleLines(path, (await change.sources.lines(path)) ?? []);
  const markers = addedLines(hunks).filter(({ text, newLine }) => MARKER.test(text) && !isExample[newLine - 1]);
  const openers = markers.filter(({ text }) => text.startsWith("<"));
  // In prose, a closing marker alone is a deep quotation.
  const lines = (openers.length > 0 || isProsePath(path) ? openers : markers).map(({ newLine }) => newLine);
  if (lines.length === 0) return [];
  return [
    await findingAt(change, path, lines, {
      check: "conflict-marker",
      severity: "blocker",
      category: "bug",
      title: "Unresolved merge conflict",
      message: "Git's conflict markers are still in the file, so it is not what either side meant.",
      fix: "Keep the right lines from each side and delete the markers.",
    }),
  ];
}
