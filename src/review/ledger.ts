import type { Change } from "../change/change.ts";
import { type Candidate, type Finding, type Severity, severityRank } from "../report/report.ts";
import type { Remembered } from "./memory.ts";
import type { PassesOutcome } from "./passes.ts";
import { identify, wasRaised, withoutDuplicates } from "./select.ts";
import { remember, renew } from "./track.ts";

const MOST_FIXED = 30;

const FROM_TOOLS = ["test-failure", "linter"];

/**
 * The checks run in full every time: what they no longer find is fixed, and a dismissal sticks. But a failing test is
 * not fixed by a run that did not hear from the tests.
 */
export function reconcileChecks(
  earlier: Remembered[],
  found: Candidate[],
  minSeverity: Severity,
  toolsAreSilent: boolean,
): Remembered[] {
  const before = new Map(earlier.flatMap((finding) => (finding.check ? [[finding.id, finding]] : [])));
  const reported = found.filter(({ severity }) => severityRank(severity) <= severityRank(minSeverity));
  const current = identify(reported, new Set()).map((finding): Remembered => {
    const status = before.get(finding.id)?.status;
    before.delete(finding.id);
    return {
      ...finding,
      status: status === "dismissed" ? status : "open",
      repeated: (status && status !== "fixed") || undefined,
      digests: [],
    };
  });
  const gone = [...before.values()].map(
    (finding): Remembered => ({
      ...finding,
      status:
        finding.status === "open" && !(toolsAreSilent && FROM_TOOLS.includes(finding.check ?? ""))
          ? "fixed"
          : finding.status,
      repeated: true,
    }),
  );
  return [...current, ...gone];
}

/** Joins the model's findings of earlier runs with what this run's passes decided. */
export async function reconcileModel(
  change: Change,
  tracked: Remembered[],
  outcome?: PassesOutcome,
): Promise<{ findings: Remembered[]; unverified: Finding[] }> {
  const { partitions = [], again } = outcome ?? {};
  const rulings = [
    ...(await Promise.all(again?.kept.map((finding) => renew(change, finding)) ?? [])),
    ...(again?.dropped ?? []).map(
      (finding): Remembered => ({ ...finding, status: "fixed", stale: undefined, leads: undefined }),
    ),
  ];
  const earlier = tracked.map((finding) => rulings.find(({ id }) => id === finding.id) ?? finding);

  const candidates = partitions.flatMap(({ kept, undecided }) => [
    ...kept,
    ...undecided.map((one) => ({ ...one, unverified: true })),
  ]);
  const fresh = withoutDuplicates(candidates).filter((candidate) => !wasRaised(candidate, earlier));
  // A fixed finding keeps its id, since its thread is closed: if it comes back, it needs a new one.
  const named = identify(fresh, new Set(earlier.map(({ id }) => id)));
  const judged = await Promise.all(
    named.filter(({ unverified }) => !unverified).map((finding) => remember(change, finding)),
  );
  return { findings: [...earlier, ...judged], unverified: named.filter(({ unverified }) => unverified) };
}

export function withFewFixed(findings: Remembered[]): Remembered[] {
  const forgotten = new Set(findings.filter(({ status }) => status === "fixed").slice(0, -MOST_FIXED));
  return findings.filter((finding) => !forgotten.has(finding));
}
