import type { Case } from "./manifest.ts";
import { type Figures, sum } from "./measure.ts";
import { INSTANT, type Result } from "./run.ts";
import { type Labels, NEAR_LINES, type Score, score } from "./score.ts";

type Row = Figures & Score;
type Column = [title: string, key: keyof Row, outOf?: keyof Row];

const FOUND: Column[] = [
  ["Known defects found", "found", "known"],
  ["With overflow", "foundWithOverflow", "known"],
];
const NEAR: Column[] = [
  ["Known defects with a comment near", "found", "known"],
  ["With overflow", "foundWithOverflow", "known"],
];
const QUALITY: Column[] = [
  ["Root causes, no trivia, with overflow", "causesFound", "causes"],
  ["Real comments", "real", "comments"],
  ["Trivia", "trivia"],
  ["Duplicates", "duplicates"],
];
const COSTS: Column[] = [
  ["Comments", "comments"],
  ["Overflow", "overflow"],
  ["Calls", "calls"],
  ["Sequential calls", "sequentialCalls"],
  ["Input tokens", "inputTokens"],
  ["Not yet cached", "uncachedTokens"],
  ["Output tokens", "outputTokens"],
  ["Own time (s)", "ownSeconds"],
  ["Peak memory (MB)", "peakMegabytes"],
];

export const markdownTable = ([header = [], ...rows]: string[][]): string =>
  [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

export const number = (value: number | null, digits = 0): string =>
  Number.isFinite(value)
    ? (value as number).toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits })
    : "n/a";

function total(rows: Row[], key: keyof Row): number {
  const values = rows.map((row) => row[key] ?? Number.NaN);
  return key === "peakMegabytes" ? Math.max(...values) : sum(values);
}

function cell(rows: Row[], [, key, outOf]: Column): string {
  const value = number(total(rows, key), key === "ownSeconds" ? 2 : 0);
  if (!outOf) return value;
  const share = key === "real" ? ` (${number((100 * total(rows, key)) / total(rows, outOf))}%)` : "";
  return total(rows, outOf) > 0 ? `${value} of ${total(rows, outOf)}${share}` : "-";
}

/** One row for each case and reviewer, then totals over the cases that every reviewer finished. */
export function resultsTable(cases: (Case & { results: Map<string, Result> })[], labels?: Labels): string {
  const entries = cases.flatMap((item) => [...item.results].map(([name, result]) => ({ item, name, result })));
  if (entries.length === 0) return "There are no results for these cases yet.";
  const instant = entries.some(({ result }) => result.model === INSTANT);
  const columns = [...(instant ? [] : labels ? [...FOUND, ...QUALITY] : NEAR), ...COSTS];
  const titles = columns.map(([title]) => title);
  const cells = (rows: Row[]): string[] => columns.map((column) => cell(rows, column));

  const finished = entries
    .filter(({ result }) => !result.error)
    .map(({ item, name, result }) => ({ ...result, ...score(item, result.comments, labels), id: item.id, name }));
  const names = [...new Set(entries.map(({ name }) => name))].sort();
  const common = finished.filter(({ id }) => finished.filter((row) => row.id === id).length === names.length);
  const rowsOf = (name: string): Row[] => common.filter((row) => row.name === name);
  const reference = names.includes("baseline") ? "baseline" : (names[0] as string);
  const ratios = (name: string): string[] =>
    columns.map(([, key]) => number(total(rowsOf(name), key) / total(rowsOf(reference), key), 2));

  const models = names.map((name) => {
    const used = new Set(entries.filter((entry) => entry.name === name).map(({ result }) => result.model));
    return `${name}: ${[...used].join(" and ")}`;
  });
  const matching = labels
    ? "Matches and quality come from the labels."
    : `Matches are mechanical: a comment in the same file within ${NEAR_LINES} lines counts, whatever it says.`;
  const sections = [
    `Models: ${models.join("; ")}. ${instant ? "The instant model is a script: it finds nothing, and sets the number of calls." : matching}`,
    markdownTable([["Case", "Reviewer", ...titles], ...finished.map((row) => [row.id, row.name, ...cells([row])])]),
    `Totals over the ${common.length / names.length} of ${cases.length} cases that every reviewer finished (memory is the highest):`,
    markdownTable([
      ["Reviewer", ...titles],
      ...names.map((name) => [name, ...cells(rowsOf(name))]),
      ...names.filter((name) => name !== reference).map((name) => [`${name} / ${reference}`, ...ratios(name)]),
    ]),
    ...entries.flatMap(({ item, name, result }) =>
      result.error ? [`Not finished: ${name} on ${item.id} (${result.error.replace(/\s+/g, " ")})`] : [],
    ),
  ];
  return sections.join("\n\n");
}
