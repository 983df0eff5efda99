import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import type { Sources } from "../change/sources.ts";
import type { Finding, Report } from "../report/report.ts";
import { oneLine } from "../report/safe-text.ts";
import { coverageLine, filesWith, headline, usageLine } from "../report/wording.ts";
import { splitLines, truncate } from "../support/text.ts";
import { type Pen, SEVERITY_COLORS } from "./terminal.ts";

export interface ViewOptions {
  /** Where the findings' files are on disk, if they are. */
  place?: { root: string; cwd: string };
  /** Without them, only the quoted lines are shown. */
  sources?: Sources;
}

const CONTEXT_LINES = 2;
const MOST_CODE_LINES = 12;
const LONGEST_CODE_LINE = 200;
const MOST_LISTED = 20;
const VERDICT_COLORS = {
  clean: "green",
  needs_attention: "yellow",
  has_blockers: "red",
  incomplete: "magenta",
  skipped: "reset",
} as const;

function location(pen: Pen, { path, line, side }: Finding, { place }: ViewOptions): string {
  const file = place && join(place.root, path);
  const text = pen.paint("underline", oneLine(`${file ? relative(place.cwd, file) : path}:${line}`));
  if (side === "LEFT") return `${text} (removed code)`;
  return file ? pen.link(text, pathToFileURL(file).href) : text;
}

async function excerpt(pen: Pen, finding: Finding, { sources }: ViewOptions): Promise<string[]> {
  const { line, endLine = line } = finding;
  const file = await sources?.lines(finding.path, finding.side).catch(() => undefined);
  const first = file ? Math.max(line - CONTEXT_LINES, 1) : line;
  const lines = file?.slice(first - 1, endLine + CONTEXT_LINES) ?? splitLines(finding.quote);
  const digits = String(first + lines.length - 1).length;
  const rows = lines.slice(0, MOST_CODE_LINES).flatMap((text, offset) => {
    const number = first + offset;
    const isFlagged = number >= line && number <= endLine;
    const margin = `   ${isFlagged ? ">" : " "} ${String(number).padStart(digits)} | `;
    const [start, ...rest] = pen.fold(truncate(text.replaceAll("\t", "    "), LONGEST_CODE_LINE), margin.length + 1);
    if (!isFlagged) return pen.paint("dim", `${margin}${start}${rest.length > 0 ? "…" : ""}`);
    return [margin + start, ...rest.map((piece) => "| ".padStart(margin.length) + piece)].map((row) =>
      pen.paint("bold", row),
    );
  });
  return lines.length > MOST_CODE_LINES ? [...rows, pen.paint("dim", "     …")] : rows;
}

function label(pen: Pen, { severity, category, unverified }: Finding): string {
  return `${pen.paint(["bold", SEVERITY_COLORS[severity]], severity)} (${category}${unverified ? ", unverified" : ""})`;
}

async function findingView(pen: Pen, finding: Finding, number: number, options: ViewOptions): Promise<string> {
  const suggestion = splitLines(finding.suggestion ?? "").map((line) => pen.paint("green", `   + ${line}`));
  return [
    `${pen.wrap(`#${number} ${label(pen, finding)} ${pen.paint("bold", oneLine(finding.title))}`)}\n   ${location(pen, finding, options)}`,
    (await excerpt(pen, finding, options)).join("\n"),
    pen.paragraph(finding.message, 3),
    [pen.paragraph(`Fix: ${finding.fix}`, 3), ...suggestion].join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function listView(heading: string, rows: string[], most = MOST_LISTED): string {
  if (rows.length === 0) return "";
  const more = rows.length > most ? [`and ${rows.length - most} more (see --format json)`] : [];
  return [heading, ...rows.slice(0, most), ...more].join("\n   ");
}

export function fileRows(files: Report["files"]): string[] {
  return files.map(({ path, reason }) => oneLine(reason ? `${path} (${reason})` : path));
}

/** The report for a person. Its problems are not in it: they go to standard error. */
export async function reportView(pen: Pen, report: Report, options: ViewOptions = {}): Promise<string> {
  const { findings, overflow, verdict } = report;
  const notes = report.notes.map((note) => pen.paragraph(`Note: ${note}`));
  if (verdict === "skipped") return [pen.paragraph(report.summary), ...notes].join("\n");
  const brief = (finding: Finding): string => `${location(pen, finding, options)} ${oneLine(finding.title)}`;
  const dim = (text: string): string => pen.wrap(pen.paint("dim", text));
  return [
    ...(await Promise.all(findings.map((finding, index) => findingView(pen, finding, index + 1, options)))),
    listView(
      "Also open:",
      overflow.map((finding, index) => `#${findings.length + index + 1} ${label(pen, finding)} ${brief(finding)}`),
      Infinity,
    ),
    listView("Fixed:", report.fixed.map(brief)),
    listView("Not reviewed:", fileRows(filesWith(report, "unreviewed"))),
    [
      pen.wrap(pen.paint(["bold", VERDICT_COLORS[verdict]], headline(report))),
      verdict === "clean" || !report.model ? "" : pen.paragraph(report.summary),
      ...notes,
      dim(coverageLine(report)),
      dim(usageLine(report)),
    ]
      .filter(Boolean)
      .join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}
