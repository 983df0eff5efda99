import * as z from "zod";
import { defineTool } from "../agent/tool.ts";
import { loadChange } from "../change/change.ts";
import { loadRules } from "../config/rules.ts";
import { brief } from "../context/briefing.ts";
import { Codebase } from "../context/codebase.ts";
import { excerpt } from "../context/excerpt.ts";
import type { Finding, Usage } from "../report/report.ts";
import { collapseSpace, truncate } from "../support/text.ts";
import { maskKeys } from "./access.ts";
import { plan } from "./plan.ts";
import { describeFinding, intentSection, listSection, placeOf, quoted, sections, systemPrompt } from "./prompts.ts";
import { readTools } from "./read-tools.ts";
import type { ReviewRequest } from "./request.ts";
import { openSession } from "./session.ts";
import { rangesOf } from "./track.ts";

export interface Question {
  text: string;
  findings: Finding[];
  /** The finding in whose thread it was asked. */
  about?: Finding;
  thread?: string[];
}

export interface Answer {
  answer: string;
  /** A line for the repository's skill file, if the question explained why a finding is wrong. */
  rule?: string;
  usage: Usage;
}

const DIFF_TOKENS = 12_000;
const CONTEXT_TOKENS = 2000;
const MOST_FINDINGS = 15;

export async function ask(request: ReviewRequest, { text, findings, about, thread = [] }: Question): Promise<Answer> {
  const { scope, settings, secrets, signal } = request;
  maskKeys(request);
  const [change, rules, session] = await Promise.all([
    loadChange(scope, settings, secrets, signal),
    loadRules(scope.ruleFiles, settings),
    openSession(request),
  ]);
  const codebase = new Codebase(change);
  const reviewable = change.files.filter(({ skipReason }) => !skipReason);
  const shown = about ? [about] : findings.slice(0, MOST_FINDINGS);
  const [riskiest] =
    about || scope.kind === "audit"
      ? []
      : plan(reviewable, DIFF_TOKENS, { ...settings, shard: undefined, lightModel: undefined });

  const task = sections(
    await secrets.clean(intentSection(scope.intent)),
    listSection(
      "The files under review",
      reviewable.map(({ path }) => path),
      60,
    ),
    riskiest && (await brief(codebase, riskiest.units, CONTEXT_TOKENS)),
    shown.length > 0 && `# The code of the findings\n${await excerpt(codebase, shown.flatMap(rangesOf))}`,
    ...shown.map(
      (finding, index) => `## Finding ${index + 1} (${finding.id}): ${placeOf(finding)}\n${describeFinding(finding)}`,
    ),
    thread.length > 0 &&
      (await secrets.clean(
        `# The thread so far\n${thread
          .slice(-10)
          .map((comment) => quoted(comment, 2000))
          .join("\n\n")}`,
      )),
    await secrets.clean(`# The question\n${quoted(text, 8000)}`),
  );
  let rule: string | undefined;
  const propose = defineTool({
    name: "propose_rule",
    description: "Offer one line for this repository's review rules.",
    schema: z.object({ line: z.string().trim().min(1) }),
    run({ line }) {
      rule = truncate(collapseSpace(line), 400);
      return "It will be offered. Now answer in text.";
    },
  });
  const system = systemPrompt(rules, "ask", about ? [about.path] : reviewable.map(({ path }) => path));
  const result = await session.run({ pass: "ask", system, task, tools: [...readTools(change, codebase), propose] });
  if (result.failure) throw new Error(result.failure.message);
  return { answer: result.text, rule, usage: session.usage() };
}
