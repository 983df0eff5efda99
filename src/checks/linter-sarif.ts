import type { Location, Log, Result, Run } from "sarif";
import type { Place, ToolResult } from "./tool-result.ts";

function placesOf(run: Run, locations: Location[] = []): Place[] {
  const { artifactLocation, region } = locations[0]?.physicalLocation ?? {};
  const uri = artifactLocation?.uri ?? run.artifacts?.[artifactLocation?.index ?? -1]?.location?.uri;
  if (!uri) return [];
  const base = run.originalUriBaseIds?.[artifactLocation?.uriBaseId ?? ""]?.uri ?? "";
  const file = /^(file:|\/|\w:)/.test(uri) ? uri : base + uri;
  return [{ file: file.startsWith("file:") ? file : `file:${file}`, line: region?.startLine }];
}

function isOpen({ kind = "fail", suppressions = [], baselineState }: Result): boolean {
  return kind === "fail" && baselineState !== "absent" && suppressions.every(({ status }) => status === "rejected");
}

function resultsOf(run: Run): ToolResult[] {
  const { name, rules = [] } = run.tool.driver;
  const levels = new Map(rules.map(({ id, defaultConfiguration }) => [id, defaultConfiguration?.level]));
  // ESLint reports a file that it cannot parse as a notification.
  const notifications = (run.invocations ?? []).flatMap(
    (invocation) => invocation.toolConfigurationNotifications ?? [],
  );
  const results: Result[] = [...(run.results ?? []).filter(isOpen), ...notifications];
  return results.map(({ ruleId, level, message, locations }) => ({
    kind: (level ?? levels.get(ruleId ?? "")) === "error" ? "error" : "warning",
    name: `${name} ${ruleId ?? ""}`.trim(),
    text: String(message.text ?? message.id ?? ""),
    places: placesOf(run, locations),
  }));
}

export function parseSarif(json: string): ToolResult[] {
  try {
    return (JSON.parse(json) as Log).runs.flatMap(resultsOf);
  } catch (cause) {
    // The parser's own message would quote the file.
    throw new Error(cause instanceof SyntaxError ? "its JSON is broken" : "it is JSON, but not SARIF 2.1", { cause });
  }
}
