import type { Change } from "../change/change.ts";
import { addedLines } from "../change/hunks.ts";
import type { Candidate } from "../report/report.ts";
import { codeBlock, inlineCode } from "../report/safe-text.ts";
import { plural, truncate } from "../support/text.ts";
import { findingAt, listed, type Remark } from "./finding.ts";
import type { Location } from "./locator.ts";
import type { TestRun } from "./test-command.ts";
import type { ToolResult } from "./tool-result.ts";

const MAX_FAILING_FILES = 3;
const MAX_LISTED = 10;

export interface Evidence {
  findings: Candidate[];
  notes: string[];
  /** For the finder of the partition that holds `path`, or for every finder. */
  observations: { path?: string; text: string }[];
}

export type Located = ToolResult & { at?: Location };

const nameOf = ({ name }: Located): string => inlineCode(truncate(name, 150));
const placeOf = ({ at }: Located): string => (at ? ` at ${at.path}${at.line ? `:${at.line}` : ""}` : "");
const byPath = (results: Located[]): Located[][] => [...Map.groupBy(results, ({ at }) => at?.path).values()];

function observe(results: Located[], heading: string, length: number): Evidence["observations"] {
  return byPath(results).map((group) => {
    const lines = group
      .slice(0, MAX_LISTED)
      .map((one) => `- ${nameOf(one)}${placeOf(one)}: ${truncate(one.text, length)}`);
    const rest = group.length > MAX_LISTED ? [`- and ${group.length - MAX_LISTED} more`] : [];
    return { path: group[0]?.at?.path, text: [heading, ...lines, ...rest].join("\n") };
  });
}

/** A failure that names no file of the repository stands at the start of the change, so that it is never lost. */
async function failureFinding(change: Change, at: Location | undefined, remark: Remark): Promise<Candidate> {
  if (at) return findingAt(change, at.path, [at.line ?? 1], remark);
  const present = change.files.filter(({ status }) => status !== "deleted");
  const file = present.find(({ skipReason }) => !skipReason) ?? present[0] ?? change.files[0];
  const line = addedLines(file?.hunks ?? [])[0]?.newLine ?? 1;
  const message = `${remark.message}\n\nThis is about the whole change, not this line.`;
  return findingAt(change, file?.path ?? ".", [line], { ...remark, message }, present[0] ? "RIGHT" : "LEFT");
}

const FAILURE = {
  check: "test-failure",
  severity: "blocker",
  category: "bug",
  fix: "Fix the code, or update the test if the new behaviour is meant.",
} as const;

export async function failedTests(change: Change, failures: Located[]): Promise<Evidence> {
  const nearestFirst = failures.toSorted((a, b) => Number(b.at?.isChanged ?? false) - Number(a.at?.isChanged ?? false));
  const groups = byPath(nearestFirst).slice(0, MAX_FAILING_FILES);
  const findings = groups.map((group) => {
    const [first] = group as [Located];
    const title = group.length === 1 ? `A test fails: ${nameOf(first)}` : `${group.length} tests fail`;
    const names = group.length > 1 && `${listed(group.map(nameOf))}. The first says:`;
    const output = first.text ? codeBlock(truncate(first.text.split("\n", 12).join("\n"), 800)) : "It gives no reason.";
    return failureFinding(change, first.at, {
      ...FAILURE,
      title,
      message: [names, output].filter(Boolean).join("\n\n"),
    });
  });
  const rest = failures.length - groups.flat().length;
  return {
    findings: await Promise.all(findings),
    notes: rest > 0 ? [`${plural(rest, "more failing test")} in other files.`] : [],
    observations: observe(nearestFirst, "These tests fail, which is reported already. Look for the cause:", 1000).slice(
      0,
      MAX_LISTED,
    ),
  };
}

/** For a command that failed while no report names a failing test. */
export async function failedCommand(change: Change, { timedOut, output }: TestRun, seconds: number): Promise<Evidence> {
  const title = timedOut ? `The tests did not finish in ${plural(seconds, "second")}` : "The test command failed";
  const tail = output.split("\n").slice(-20).join("\n").slice(-1500);
  const message = tail ? `Its output ends:\n\n${codeBlock(tail)}` : "It printed nothing.";
  const fix = timedOut ? "Look for a test that hangs, or raise `timeout`: the tests get half of it." : FAILURE.fix;
  return {
    findings: [await failureFinding(change, undefined, { ...FAILURE, title, message, fix })],
    notes: [],
    observations: [{ text: `${title}, which is reported already. Look for the cause:\n${codeBlock(output)}` }],
  };
}

/** Runners such as jest do not say which file a skipped test is in. */
export function skippedTests(skipped: Located[]): Evidence {
  const relevant = skipped.filter(({ at }) => !at || at.isChanged);
  return { findings: [], notes: [], observations: observe(relevant, "These tests were skipped:", 200) };
}

export async function linterResults(change: Change, results: Located[]): Promise<Evidence> {
  const reviewed = new Set(change.files.filter(({ skipReason }) => !skipReason).map(({ path }) => path));
  const relevant = results.filter(({ at }) => at?.isChanged && reviewed.has(at.path));
  const findings = byPath(relevant.filter(({ kind }) => kind === "error")).map((group) => {
    const [first] = group as [Located];
    const lines = group
      .slice(0, MAX_LISTED)
      .map((one) => `- Line ${one.at?.line ?? 1}, ${nameOf(one)}: ${truncate(one.text, 200)}`);
    return findingAt(change, first.at?.path ?? "", [first.at?.line ?? 1], {
      check: "linter",
      severity: "warning",
      category: "convention",
      title: `${plural(group.length, "linter error")} on changed lines`,
      message: lines.join("\n"),
      fix: "Fix the code, or switch the rule off here and say why.",
    });
  });
  const warnings = relevant.filter(({ kind }) => kind === "warning").map((one) => nameOf(one) + placeOf(one));
  return {
    findings: await Promise.all(findings),
    notes:
      warnings.length > 0
        ? [`${plural(warnings.length, "linter warning")} on changed lines: ${listed(warnings)}.`]
        : [],
    observations: observe(relevant, "A linter has reported these. Do not repeat them:", 200),
  };
}
