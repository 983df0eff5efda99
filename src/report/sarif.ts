import type { Log, Result } from "sarif";
import { splitLines } from "../support/text.ts";
import { type Finding, openFindings, type Report, type Severity } from "./report.ts";
import { oneLine, plainText } from "./safe-text.ts";
import { ruleIdOf, ruleOf } from "./sarif-rules.ts";
import { UNVERIFIED, worstFirst } from "./wording.ts";

const GITHUB_MAX_RESULTS = 25_000;
const LEVELS: Record<Severity, Result.level> = { blocker: "error", warning: "warning", nit: "note" };

/** Even a plain SARIF message makes a link of [text](target). */
function message(text: string): { text: string } {
  return { text: plainText(text).replaceAll("](", "] (").trim() || "No description." };
}

function resultOf(finding: Finding): Result {
  const { id, path, line: startLine, title, fix, quote, severity, category } = finding;
  const paragraphs = [
    oneLine(title),
    finding.unverified && UNVERIFIED,
    finding.side === "LEFT" && "This is about removed code, so the line number is the old file's.",
    finding.message,
    fix && `Fix: ${fix}`,
  ];
  const region = {
    startLine,
    startColumn: 1,
    endLine: Math.max(finding.endLine ?? 0, startLine),
    endColumn: (splitLines(quote).at(-1)?.length ?? 0) + 1,
  };
  const uri = path.toWellFormed().split("/").map(encodeURIComponent).join("/");
  return {
    ruleId: ruleIdOf(finding),
    level: LEVELS[severity],
    message: message(paragraphs.filter(Boolean).join("\n\n")),
    locations: [{ physicalLocation: { artifactLocation: { uri }, region } }],
    // The only fingerprint that GitHub reads.
    partialFingerprints: { primaryLocationLineHash: id },
    properties: { severity, category },
  };
}

/** `carried` holds an earlier upload's results for files that this run did not read, which must not count as fixed. */
export function renderSarif(report: Report, options: { category?: string; carried?: Result[] } = {}): Log {
  const { category = "cline-review", carried = [] } = options;
  // A public audit counts what it withholds as findings with no line.
  const fresh = worstFirst(openFindings(report).filter(({ line }) => line > 0)).map(resultOf);
  const fingerprint = (result: Result): string | undefined => result.partialFingerprints?.primaryLocationLineHash;
  const known = new Set(fresh.map(fingerprint));
  const results = [...fresh, ...carried.filter((result) => !known.has(fingerprint(result)))].slice(
    0,
    GITHUB_MAX_RESULTS,
  );
  const ruleIds = [...new Set(results.flatMap(({ ruleId }) => ruleId ?? []))].sort();
  const problems = [...new Set(report.problems.map((problem) => problem.message))];
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "cline-review", rules: ruleIds.map(ruleOf) } },
        automationDetails: { id: category.replace(/\/?$/, "/") },
        invocations: [
          {
            executionSuccessful: report.verdict !== "incomplete" && report.verdict !== "skipped",
            toolExecutionNotifications: problems.map((text) => ({ level: "error", message: message(text) })),
          },
        ],
        results,
        properties: { verdict: report.verdict },
      },
    ],
  };
}
