import { plural, truncate } from "../support/text.ts";
import type { FileOutcome, Finding, Report } from "./report.ts";
import { inlineCode, safeInline } from "./safe-text.ts";
import { coverageLine, filesWith, usageLine } from "./wording.ts";

const MAX_PATH = 300;
const MAX_LINE = 1000;

export function link(label: string, url: string | undefined): string {
  return url ? `[${label}](${url.replace(/[\s()<>\\`]/g, (c) => (c > "~" ? encodeURI(c) : escapeByte(c)))})` : label;
}

function escapeByte(character: string): string {
  return `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
}

export function placeOf({ path, line, endLine, side }: Finding, url?: string): string {
  const lines = (line > 0 ? `:${line}` : "") + (endLine && endLine > line ? `-${endLine}` : "");
  return link(inlineCode(`${truncate(path, MAX_PATH)}${lines}`), url) + (side === "LEFT" ? " (removed)" : "");
}

export function folded(label: string, body: string): string {
  return body && `<details><summary>${label}</summary>\n\n${body}\n\n</details>`;
}

function bullets<T>(items: T[], limit: number, render: (item: T) => string): string {
  const rest = items.length > limit ? [`and ${(items.length - limit).toLocaleString("en-US")} more`] : [];
  return [...items.slice(0, limit).map(render), ...rest].map((line) => `- ${line}`).join("\n");
}

const sentence = (text: string): string => safeInline(truncate(text, MAX_LINE));

/** Why the review is not complete. Each message names its next step. */
export function problemsAlert({ problems, verdict }: Report, limit: number): string {
  if (problems.length === 0 && verdict !== "incomplete") return "";
  const messages = [...new Set(problems.map(({ message }) => message))];
  const body = messages.length === 1 ? sentence(messages.join()) : bullets(messages, Math.max(limit, 1), sentence);
  return `[!WARNING]\n**This is not a full review.**\n\n${body}`.trim().replace(/^/gm, "> ");
}

export function notesList({ notes }: Report, limit: number): string {
  if (notes.length === 1) return `**Note:** ${sentence(notes.join())}`;
  return notes.length > 0 ? `**Notes**\n\n${bullets(notes, limit, sentence)}` : "";
}

export function closedFindings(report: Report, limit: number): string[] {
  const render = (finding: Finding): string =>
    `${safeInline(truncate(finding.title, 200))} · ${placeOf(finding)} <sub>${inlineCode(finding.id)}</sub>`;
  return (["fixed", "dismissed"] as const).map((state) =>
    folded(`${report[state].length} ${state}`, bullets(report[state], limit, render)),
  );
}

/** Grouped by reason, so that hundreds of files with one cause take a few lines. */
export function fileList(report: Report, status: "unreviewed" | "skipped", limit: number): string {
  const files = filesWith(report, status);
  const render = ([reason, group]: [string, FileOutcome[]]): string => {
    const paths = bullets(group, limit, ({ path }) => inlineCode(truncate(path, MAX_PATH)));
    return `${safeInline(truncate(reason, 200))} (${group.length})\n${paths.replace(/^/gm, "  ")}`;
  };
  const groups = [...Map.groupBy(files, ({ reason }) => reason || "no reason given")];
  const label = `${plural(files.length, "file")} ${status === "skipped" ? status : "not reviewed"}`;
  return folded(label, bullets(groups, Math.min(limit, 10), render));
}

export function footer(report: Report, name: string): string {
  const facts = [
    safeInline(name),
    report.files.length > 0 && coverageLine(report),
    report.head && inlineCode(report.head.slice(0, 7)),
    safeInline(truncate(usageLine(report), 300)),
  ];
  return `<sub>${facts.filter(Boolean).join(" · ")}</sub>`;
}
