import * as z from "zod";
import { defineTool } from "../agent/tool.ts";
import { excerpt } from "../context/excerpt.ts";
import { type Candidate, type Problem, SEVERITIES } from "../report/report.ts";
import { confirmations, type Suspicion } from "./confirmations.ts";
import type { Job } from "./job.ts";
import type { Remembered } from "./memory.ts";
import { describeFinding, intentSection, knownSection, placeOf, quoted, sections, systemPrompt } from "./prompts.ts";
import { lineNumber, readTools } from "./read-tools.ts";
import { byPlace } from "./select.ts";
import { rangesOf } from "./track.ts";

export interface Judged<T> {
  kept: T[];
  dropped: T[];
  /** A judge that fails has not dropped anything. */
  undecided: T[];
  problems: Problem[];
}

const CANDIDATES_PER_JUDGE = 10;

async function judgeTask(job: Job, candidates: (Suspicion & Pick<Remembered, "leads">)[]): Promise<string> {
  const { change, known } = job;
  const ranges = candidates.flatMap((one) =>
    rangesOf({ ...one, evidence: [...(one.evidence ?? []), ...(one.leads ?? [])] }),
  );
  const isAgain = candidates.some(({ repeated }) => repeated);
  return sections(
    await change.secrets.clean(intentSection(change.scope.intent, 600)),
    change.scope.kind === "audit" && "This is an audit of whole files, so a defect counts however old it is.",
    `# The code\n${await excerpt(job.codebase, ranges)}`,
    ...(await confirmations(job.codebase, candidates)),
    !isAgain && knownSection(known.filter(({ path }) => ranges.some((range) => range.path === path))),
    isAgain &&
      "These were upheld earlier, and the code has changed since. Drop one only if the code now rules it out. If it has moved, keep it with its new line.",
    ...candidates.map((one, index) =>
      sections(
        `## Candidate ${index}: ${placeOf(one)}\n${describeFinding(one)}`,
        isAgain && `Its code was:\n${quoted(one.quote, 500)}`,
      ),
    ),
  );
}

async function judgeBatch<T extends Candidate>(job: Job, candidates: T[]): Promise<Judged<T>> {
  const rulings = new Map<number, T | "dropped">();
  const ruling = z.object({ index: z.coerce.number().int(), reason: z.string() });
  function rule(index: number, decide: (candidate: T) => T | "dropped"): string {
    const candidate = candidates[index];
    if (!candidate) throw new Error(`Give an index from 0 to ${candidates.length - 1}.`);
    rulings.set(index, decide(candidate));
    return "Noted.";
  }
  const keep = defineTool({
    name: "keep_finding",
    description: "Uphold a candidate. Give severity or line only to correct them.",
    schema: ruling.extend({ severity: z.enum(SEVERITIES).optional(), line: lineNumber.optional() }),
    run: ({ index, severity, line }) =>
      rule(index, (candidate) => ({
        ...candidate,
        severity: severity ?? candidate.severity,
        // A new finding's line was checked against its quote, which is better than the judge's word.
        ...(candidate.repeated &&
          line &&
          line !== candidate.line && { line, endLine: undefined, suggestion: undefined }),
      })),
  });
  const drop = defineTool({
    name: "drop_finding",
    description: "Reject a candidate.",
    schema: ruling,
    run: ({ index }) => rule(index, () => "dropped"),
  });
  const open = (): number[] => [...candidates.keys()].filter((index) => !rulings.has(index));

  const { failure, overflowed } = await job.session.run({
    pass: "judge",
    role: "judge",
    system: systemPrompt(
      job.rules,
      "judge",
      candidates.map(({ path }) => path),
    ),
    task: await judgeTask(job, candidates),
    tools: [...readTools(job.change, job.codebase).slice(0, 3), keep, drop],
    owed: () => (open().length > 0 ? `Call keep_finding or drop_finding for: ${open().join(", ")}.` : undefined),
  });
  if (overflowed && candidates.length > 1) return judge(job, candidates, Math.ceil(candidates.length / 2));
  return {
    kept: [...rulings.values()].filter((one) => one !== "dropped"),
    dropped: candidates.filter((_, index) => rulings.get(index) === "dropped"),
    undecided: candidates.filter((_, index) => !rulings.has(index)),
    problems: failure ? [failure] : [],
  };
}

/** Fresh agents try to refute the candidates, neighbours together. No candidates, no call. */
export async function judge<T extends Candidate>(
  job: Job,
  candidates: T[],
  perJudge = CANDIDATES_PER_JUDGE,
): Promise<Judged<T>> {
  const batches = Map.groupBy(candidates.toSorted(byPlace), (_, index) => Math.floor(index / perJudge));
  const results = await Promise.all(batches.values().map((batch) => judgeBatch(job, batch)));
  return {
    kept: results.flatMap(({ kept }) => kept),
    dropped: results.flatMap(({ dropped }) => dropped),
    undecided: results.flatMap(({ undecided }) => undecided),
    problems: results.flatMap(({ problems }) => problems),
  };
}
