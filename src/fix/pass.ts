import * as z from "zod";
import { defineTool } from "../agent/tool.ts";
import type { Change } from "../change/change.ts";
import { loadRules } from "../config/rules.ts";
import type { Settings } from "../config/settings.ts";
import { Codebase } from "../context/codebase.ts";
import { excerpt } from "../context/excerpt.ts";
import type { Finding, Problem } from "../report/report.ts";
import { systemPrompt } from "../review/prompts.ts";
import { readTools } from "../review/read-tools.ts";
import type { Session } from "../review/session.ts";
import { Drafts } from "./drafts.ts";
import type { Edit } from "./work-tree.ts";

export interface Proposal {
  edits: Edit[];
  summary: string;
  failure?: Problem;
}

function describeFinding(finding: Finding, index: number): string {
  const { path, line, side, severity, title, message, fix, suggestion } = finding;
  return [
    `## Finding ${index + 1}: ${path}:${line}${side === "LEFT" ? " (removed code)" : ""}`,
    `${severity}: ${title}`,
    message,
    `Proposed fix: ${fix}`,
    ...(suggestion ? [`Proposed code:\n${suggestion}`] : []),
  ].join("\n");
}

async function taskFor(change: Change, findings: Finding[]): Promise<string> {
  const ranges = findings.flatMap(({ path, side, line, endLine = line, evidence = [] }) => [
    { path, side, startLine: line, endLine },
    ...evidence.map((range) => ({ ...range, side: "RIGHT" as const })),
  ]);
  return [...findings.map(describeFinding), "## Code", await excerpt(new Codebase(change), ranges)].join("\n\n");
}

/** Asks the model for edits. Nothing is written. */
export async function proposeFixes(
  { session, settings, root }: { session: Session; settings: Settings; root: string },
  change: Change,
  findings: Finding[],
): Promise<Proposal> {
  const drafts = new Drafts(change.scope, root);
  let summary = "";
  const tools = [
    ...readTools(change),
    defineTool({
      name: "edit_file",
      description: "Replace the one place where old_text stands in a file with new_text.",
      schema: z.object({ path: z.string(), old_text: z.string(), new_text: z.string() }),
      async run({ path, old_text, new_text }) {
        await drafts.replace(path.replace(/^\.\//, ""), old_text, new_text);
        return "Edited.";
      },
    }),
    defineTool({
      name: "submit_fix",
      description: "End the work, once every edit is made.",
      schema: z.object({ summary: z.string() }),
      ends: true,
      async run(input) {
        summary = input.summary;
        return "Submitted.";
      },
    }),
  ];
  const paths = findings.map(({ path }) => path);
  const system = systemPrompt(await loadRules(change.scope.ruleFiles, settings), "fix", paths);
  const { failure } = await session.run({ pass: "fix", system, task: await taskFor(change, findings), tools });
  return { edits: drafts.edits, summary: await change.secrets.clean(summary), failure };
}
