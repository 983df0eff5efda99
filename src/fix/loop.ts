import { type Finding, openFindings, type Report } from "../report/report.ts";
import { verdictOf } from "../report/verdict.ts";
import type { ReviewResult } from "../review/request.ts";
import type { Session } from "../review/session.ts";
import { describeError } from "../support/errors.ts";
import { plural } from "../support/text.ts";
import { Fixer, type FixerOptions, type PassRecord } from "./fixer.ts";
import { proposeFixes } from "./pass.ts";

export type StopReason = "nothing-left" | "applied" | "no-progress" | "max-passes" | "rolled-back" | "failed";

export interface FixRequest extends FixerOptions {
  session: Session;
  /** Set for --recursive. Without it there is one pass and no review after it. */
  maxPasses?: number;
  wanted(finding: Finding): boolean;
  /** Reviews the work tree as it is now, and keeps its trees readable while `use` runs. */
  withReview<T>(
    state: { edited: string[]; testsPass?: boolean },
    use: (result: ReviewResult) => Promise<T>,
  ): Promise<T>;
}

export interface FixResult {
  /** Of the last review, with the whole command's usage and problems. */
  report: Report;
  journal: object[];
  passes: PassRecord[];
  stopped: StopReason;
  /** False if edits were made after the last review. */
  isReviewed: boolean;
}

const isJudged = (finding: Finding): boolean => !finding.check && !finding.unverified;

export async function fixFindings(request: FixRequest): Promise<FixResult> {
  const { maxPasses, secrets, session } = request;
  const fixer = new Fixer(request);
  const reviews: Pick<ReviewResult, "report" | "journal">[] = [];
  const treesSeen = new Set<string | undefined>();
  let targets: Finding[] = [];
  let isReviewed = false;

  function reasonToStop(report: Report, open: Finding[]): StopReason | undefined {
    if (report.problems.length > 0 && (reviews.length > 1 || open.length === 0)) return "failed";
    if (reviews.length === 1) return open.length === 0 ? "nothing-left" : undefined;
    if (open.every(({ severity }) => severity === "nit")) return "nothing-left";
    const isStuck = targets.every((target) => open.some(({ id }) => id === target.id));
    if (isStuck || treesSeen.has(report.head)) return "no-progress";
    return fixer.passes.length === maxPasses ? "max-passes" : undefined;
  }

  async function round({ report, journal, change }: ReviewResult): Promise<StopReason | undefined> {
    reviews.push({ report, journal });
    isReviewed = true;
    const open = openFindings(report).filter((finding) => isJudged(finding) && request.wanted(finding));
    const reason = reasonToStop(report, open);
    if (reason || !change) return reason ?? "failed";
    treesSeen.add(report.head);
    targets = open;

    request.onStep(`Fixing ${plural(open.length, "finding")}${maxPasses ? `, pass ${fixer.passes.length + 1}` : ""}`);
    const proposal = await proposeFixes(request, change, open);
    if (proposal.failure) {
      fixer.problems.push(proposal.failure);
      return "failed";
    }
    if (!(await fixer.apply(proposal))) return proposal.edits.length > 0 ? "rolled-back" : "no-progress";
    isReviewed = false;
    return maxPasses ? undefined : "applied";
  }

  let stopped: StopReason | undefined;
  try {
    while (!stopped) {
      const edited = fixer.passes.flatMap(({ files }) => files);
      stopped = await request.withReview({ edited, testsPass: fixer.testsPass }, round);
    }
  } catch (error) {
    if (reviews.length === 0) throw error;
    fixer.problems.push({
      kind: "fault",
      message: describeError(request.signal.aborted ? request.signal.reason : error),
    });
  }

  const last = reviews.map(({ report }) => report).reduce((_, later) => later);
  const problems = [...last.problems, ...fixer.problems];
  const report: Report = {
    ...last,
    verdict: fixer.problems.length > 0 ? verdictOf({ ...last, problems }) : last.verdict,
    problems,
    notes: [...new Set([...last.notes, ...fixer.notes])],
    usage: session.usage(),
  };
  return {
    report: secrets.maskAll(report),
    journal: reviews.flatMap(({ journal }) => journal),
    passes: secrets.maskAll(fixer.passes),
    stopped: stopped ?? "failed",
    isReviewed,
  };
}
