import type { Intent } from "../change/scope.ts";
import type { PassName, Rules } from "../config/rules.ts";
import { GUIDELINES } from "../config/skills.ts";
import { LINE_LEGEND } from "../context/numbering.ts";
import type { Candidate } from "../report/report.ts";
import { globMatcher } from "../support/globs.ts";
import { collapseSpace, truncate } from "../support/text.ts";

/** Nothing of the change is in it, and what varies by path comes last, so that providers' prefix caches hit. */
export function systemPrompt(rules: Rules, pass: PassName, paths: string[]): string {
  const reviews = pass === "finder" || pass === "audit";
  const skills = rules.skills.filter(({ name }) => reviews || name !== GUIDELINES);
  const byPath = skills.filter((skill) => skill.paths.length > 0 && paths.some(globMatcher(skill.paths)));
  return [
    rules.passes[pass],
    LINE_LEGEND,
    ...skills.filter((skill) => skill.paths.length === 0).map(({ body }) => body),
    rules.conventions &&
      `# This repository's conventions\nThey were written for its contributors. Use what bears on the code.\n\n${rules.conventions}`,
    rules.instructions && `# The maintainers' request\n${rules.instructions}`,
    rules.language && `Write everything that people will read in ${rules.language}. Leave code and quotes as they are.`,
    ...byPath.map((skill) => `For files that match ${skill.paths.join(", ")}:\n${skill.body}`),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Others' text, marked line by line so that it cannot pass for a part of the prompt. */
export function quoted(text: string, length: number): string {
  return truncate(text.trim(), length).replace(/\r\n?/g, "\n").replace(/^/gm, "> ");
}

/** A heading with a bounded list, or nothing if the list is empty. */
export function listSection(heading: string, items: string[], most: number): string {
  if (items.length === 0) return "";
  const rest = items.length > most ? [`and ${items.length - most} more`] : [];
  return [`# ${heading}`, ...[...items.slice(0, most), ...rest].map((item) => `- ${collapseSpace(item)}`)].join("\n");
}

export function sections(...parts: (string | undefined | false)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function intentSection({ title, description, commits }: Intent, descriptionLength = 2000): string {
  const prose = truncate(description ?? "", 20_000).replace(/<!--.*?-->/gs, "");
  const text = [
    title,
    truncate(prose.trim(), descriptionLength),
    ...commits.filter((subject) => subject !== title),
  ].filter(Boolean);
  return text.length > 0 ? `# What the author says\n${quoted(text.join("\n"), descriptionLength + 1000)}` : "";
}

export function placeOf({ path, line, endLine, side }: Candidate): string {
  return `${collapseSpace(path)}:${line}${endLine ? `-${endLine}` : ""}${side === "LEFT" ? " (removed lines)" : ""}`;
}

export function knownSection(known: (Candidate & { status?: string })[]): string {
  const lines = known.map(
    (one) =>
      `${placeOf(one)}${one.status === "dismissed" ? " (a maintainer dismissed it)" : ""}: ${one.title}. ${truncate(one.message, 160)}`,
  );
  return listSection("Already raised: never again, in any wording", lines, 30);
}

export function describeFinding({ severity, category, title, message, fix, suggestion }: Candidate): string {
  const parts = [
    `${severity}, ${category}: ${title}`,
    message,
    `Fix: ${fix}`,
    suggestion && `Replacement:\n${suggestion}`,
  ];
  return quoted(parts.filter(Boolean).join("\n"), 6000);
}
