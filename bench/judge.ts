import { join } from "node:path";
import { Command } from "commander";
import { loadChange } from "../src/change/change.ts";
import { loadRules } from "../src/config/rules.ts";
import { Codebase } from "../src/context/codebase.ts";
import type { Candidate } from "../src/report/report.ts";
import { judge } from "../src/review/judge.ts";
import { emptyMemory } from "../src/review/memory.ts";
import { recall } from "../src/review/recall.ts";
import type { ReviewRequest } from "../src/review/request.ts";
import { openSession } from "../src/review/session.ts";
import { type Case, type Defect, readCases } from "./manifest.ts";
import { runScript } from "./process.ts";
import { withRequest } from "./request.ts";

function candidateOf({ path, side, start_line, end_line, text }: Defect): Candidate {
  const lines = { line: Math.min(start_line, end_line), endLine: Math.max(start_line, end_line) };
  return { path, side, ...lines, severity: "warning", category: "bug", title: "", message: text, fix: "", quote: "" };
}

async function judgeCase({ id, defects, invalid }: Case, request: ReviewRequest): Promise<object[]> {
  const { scope, settings, secrets } = request;
  const change = await loadChange(scope, settings, secrets);
  const job = {
    request,
    change,
    codebase: new Codebase(change),
    rules: await loadRules(scope.ruleFiles, settings),
    recalled: recall(change, emptyMemory(), "", true),
    known: [],
    session: await openSession(request),
  };
  const all = [...defects, ...invalid];
  const { kept, problems } = await judge(
    job,
    all.map((comment, index) => ({ ...candidateOf(comment), index })),
  );
  if (problems[0]) throw new Error(`${id}: ${problems[0].message}`);
  return all.map(({ path, start_line, text }, index) => {
    const ruling = kept.find((one) => one.index === index)?.severity ?? "dropped";
    return { id, index, label: index < defects.length ? "valid" : "invalid", ruling, path, line: start_line, text };
  });
}

const program = new Command("node bench/judge.ts")
  .description(
    "Gives the judge alone each case's true defects and invalid comments, and prints a JSON line for each ruling. The model is set as for the CLI.",
  )
  .requiredOption("--manifest <files...>", "the cases")
  .requiredOption("--repos <dir>", "the folder that holds each case's repo")
  .option("--only <ids>", "these cases");

await runScript(async () => {
  const { manifest, repos, only } = program.parse().opts<{ manifest: string[]; repos: string; only?: string }>();
  for (const one of readCases(manifest, only)) {
    const rulings = await withRequest(join(repos, one.repo), one, (request) => judgeCase(one, request));
    for (const ruling of rulings) console.log(JSON.stringify(ruling));
  }
});
