import { plural, truncate } from "../support/text.ts";
import { explanationOf, labelsOf, titleOf } from "./comment.ts";
import type { Finding, Report } from "./report.ts";
import { safeInline } from "./safe-text.ts";
import { closedFindings, fileList, folded, footer, link, notesList, placeOf, problemsAlert } from "./summary-parts.ts";
import { headline, worstFirst } from "./wording.ts";

export interface SummaryOptions {
  /** A hard limit in UTF-8 bytes. */
  maxBytes?: number;
  name?: string;
  fileUrl?: (finding: Finding) => string;
  /** The findings that have an inline comment, by id. Each gets one linked line, and all others are shown in full. */
  commentUrls?: Map<string, string>;
  /** The same, before their URLs are known. */
  inline?: Set<string>;
  /** Where to read what does not fit. */
  moreUrl?: string;
}

interface Entry {
  line: string;
  /** Empty if an inline comment has it. */
  explanation: string;
  isOverflow: boolean;
}

/** How many findings, worst first, are named and explained, and how long other lists may be. */
interface Room {
  named: number;
  explained: number;
  listed: number;
}

const [LONG_LIST, SHORT_LIST] = [50, 5];
const VERDICT_ICONS: Record<Report["verdict"], string> = {
  clean: "✅",
  needs_attention: "🔎",
  has_blockers: "🛑",
  incomplete: "⚠️",
  skipped: "⏭️",
};

function entriesOf(report: Report, { commentUrls, inline, fileUrl }: SummaryOptions): Entry[] {
  const overflow = new Set(report.overflow);
  return worstFirst([...report.findings, ...overflow]).map((finding, index) => {
    const commentUrl = commentUrls?.get(finding.id);
    const place = placeOf(finding, commentUrl ?? fileUrl?.(finding));
    return {
      line: `${titleOf(finding)} · ${place} <sub>${labelsOf(finding)}</sub>`,
      explanation: commentUrl || inline?.has(finding.id) ? "" : explanationOf(finding),
      isOverflow: index > 0 && overflow.has(finding),
    };
  });
}

function pointer(entries: Entry[], { named, explained }: Room, moreUrl: string | undefined): string {
  const where = moreUrl ? link("the full report", moreUrl) : "`report.json`";
  if (named < entries.length) return `**${plural(entries.length - named, "finding")} did not fit:** see ${where}.`;
  return entries.slice(explained).some((entry) => entry.explanation) ? `Some details did not fit: see ${where}.` : "";
}

function compose(report: Report, entries: Entry[], room: Room, options: SummaryOptions): string {
  const { verdict } = report;
  const { listed } = room;
  // A green check would claim more than the model-free checks can know.
  const icon = verdict === "clean" && !report.model ? "⚪" : VERDICT_ICONS[verdict];
  const facts = footer(report, options.name ?? "cline-review");
  const summary = listed > 0 ? safeInline(truncate(report.summary, 1000)) : "";
  const asides = listed > 0 ? [notesList(report, listed), ...closedFindings(report, listed)] : [];

  if (entries.length === 0 && report.problems.length === 0 && verdict !== "incomplete") {
    const line = [icon, `**${headline(report)}.**`, verdict === "skipped" && summary, facts].filter(Boolean).join(" ");
    return [line, ...asides].filter(Boolean).join("\n\n");
  }

  const shown = entries.slice(0, room.named).map(({ line, explanation, isOverflow }, index) => ({
    text: explanation && index < room.explained ? `${line}\n\n${explanation}` : line,
    isOverflow,
  }));
  const texts = (isOverflow: boolean): string[] => shown.filter((e) => e.isOverflow === isOverflow).map((e) => e.text);
  const [[worst, ...others], overflow] = [texts(false), texts(true)];
  return [
    `### ${icon} ${headline(report)}`,
    problemsAlert(report, Math.min(listed, SHORT_LIST)),
    worst,
    report.model && summary && `> **Overall:** ${summary}`,
    ...others,
    folded(plural(overflow.length, "more finding"), overflow.join("\n\n")),
    pointer(entries, room, options.moreUrl),
    ...asides,
    listed > 0 && fileList(report, "unreviewed", listed),
    listed > 0 && fileList(report, "skipped", listed),
    facts,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** The largest number in the range that passes, or else the lowest. */
function largest(low: number, high: number, passes: (count: number) => boolean): number {
  if (low >= high) return low;
  const middle = Math.ceil((low + high) / 2);
  return passes(middle) ? largest(middle, high, passes) : largest(low, middle - 1, passes);
}

/** The review's body, the job summary and summary.md. Whole parts are left out to fit, so nothing is left unclosed. */
export function renderSummary(report: Report, options: SummaryOptions = {}): string {
  const { maxBytes = Number.POSITIVE_INFINITY } = options;
  const entries = entriesOf(report, options);
  const all = entries.length;
  const render = (named: number, explained: number, listed: number): string =>
    compose(report, entries, { named, explained, listed }, options);
  const fits = (text: string, share = 1): boolean => Buffer.byteLength(text) <= maxBytes * share;

  const whole = render(all, all, LONG_LIST);
  if (fits(whole)) return whole;

  // Findings come before lists. Half of the room explains the worst of them, and the rest names as many as it can.
  const listed = fits(render(0, 0, SHORT_LIST), 0.5) ? SHORT_LIST : 0;
  const least = all > 0 && fits(render(1, 1, listed)) ? 1 : 0;
  const first = largest(least, all, (count) => fits(render(count, count, listed), 0.5));
  const named = largest(first, all, (count) => fits(render(count, first, listed)));
  const explained = largest(first, named, (count) => fits(render(named, count, listed)));
  const shortened = render(named, explained, listed);
  return fits(shortened) ? shortened : headline(report).slice(0, Math.max(maxBytes, 0));
}
