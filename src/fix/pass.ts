import * as z from "zod";
import { defineTool } from "../agent/tool.ts";
import type { Change } from "../change/change.ts";
import { loadRules } from "../config/rules.ts";
import type { Settings } from "../config/settings.ts";
import { Codebase } from "../context/codebase.ts";
import { excerpt } from "../context/excerpt.ts";
import type { Finding, Problem } from "../report/report.ts";
import { describeFinding, placeOf, sections, systemPrompt } from "../review/prompts.ts";
import { readTools } from "../review/read-tools.ts";
import type { Session } from "../review/session.ts";
import { rangesOf } from "../review/track.ts";
import { Drafts } from "./drafts.ts";
import type { Edit } from "./work-tree.ts";

export interface Proposal {
  edits: Edit[];
  summary: string;
  failure?: Problem;
}

async function taskFor(codebase: Codebase, findings: Finding[]): Promise<string> {
  return sections(
    ...findings.map((finding, index) => `## Finding ${index + 1}: ${placeOf(finding)}\n${describeFinding(finding)}`),
    "## Code",
    await excerpt(codebase, findings.flatMap(rangesOf)),
  );
}

/** Asks the model for edits. Nothing is written. */
export async function proposeFixes(
  { session, settings, root }: { session: Session; settings: Settings; root: string },
  change: Change,
  findings: Finding[],
): Promise<Proposal> {
  const drafts = new Drafts(change.scope, root);
  const codebase = new Codebase(change);
  let summary = "";
  const tools = [
    ...readTools(change, codebase),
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
      run(input) {
        summary = input.summary;
        return "Submitted.";
      },
    }),
  ];
  const paths = findings.map(({ path }) => path);
  const system = systemPrompt(await loadRules(change.scope.ruleFiles, settings), "fix", paths);
  const { failure } = await session.run({ pass: "fix", system, task: await taskFor(codebase, findings), tools });
  return { edits: drafts.edits, summary: await change.secrets.clean(summary), failure };
}
