import { MASK } from "../secrets/secrets.ts";
import { truncate } from "../support/text.ts";
import type { Finding, Severity } from "./report.ts";
import { codeBlock, inertCode, inlineCode, safeInline, safeMarkdown } from "./safe-text.ts";
import { UNVERIFIED } from "./wording.ts";

// Together these keep a comment under GitHub's 65,536, even if every character needs an escape.
const MAX_TITLE = 200;
const MAX_PROSE = 3000;
const MAX_CODE = 6000;

export const SEVERITY_ICONS: Record<Severity, string> = { blocker: "🔴", warning: "🟠", nit: "🔵" };

export function titleOf(finding: Finding): string {
  return `${SEVERITY_ICONS[finding.severity]} **${safeInline(truncate(finding.title, MAX_TITLE)) || "Untitled"}**`;
}

/** Severity, category, and the id that `/dismiss` takes. */
export function labelsOf(finding: Finding): string {
  const labels = [finding.severity, finding.category, finding.unverified && "unverified", inlineCode(finding.id)];
  return labels.filter(Boolean).join(" · ");
}

function suggestionBlock({ suggestion, side, unverified }: Finding, oneClick: boolean): string {
  if (suggestion === undefined || suggestion.length > MAX_CODE) return "";
  const code = suggestion.replaceAll("\r\n", "\n").replace(/\n$/, "");
  // A click must write exactly what was meant. An empty block deletes, so one blank line cannot be offered.
  const isExact = inertCode(code) === code && !code.includes(MASK) && !/`{200}/.test(code) && (code || !suggestion);
  if (oneClick && isExact && side === "RIGHT" && !unverified) return codeBlock(code, "suggestion");
  return code.trim() && codeBlock(code);
}

/** What is wrong and why, then the fix. */
export function explanationOf(finding: Finding, oneClick = false): string {
  const fix = safeMarkdown(truncate(finding.fix, MAX_PROSE));
  const startsWithBlock = /^(```|[-+] |\d+[.)] )/.test(fix);
  return [
    finding.unverified && `_${UNVERIFIED}_`,
    safeMarkdown(truncate(finding.message, MAX_PROSE)),
    fix && `**Fix:**${startsWithBlock ? "\n\n" : " "}${fix}`,
    suggestionBlock(finding, oneClick),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** An inline comment. Set `oneClick` only if it is anchored on exactly the finding's lines. */
export function renderComment(finding: Finding, options: { oneClick?: boolean } = {}): string {
  return `${titleOf(finding)}<br><sub>${labelsOf(finding)}</sub>\n\n${explanationOf(finding, options.oneClick)}`;
}
