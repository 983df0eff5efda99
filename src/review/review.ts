import type { Session } from "../agent/session.ts";
import { loadChange } from "../change/change.ts";
import { runChecks } from "../checks/checks.ts";
import { gatherEvidence } from "../checks/evidence.ts";
import { loadRules } from "../config/rules.ts";
import { maskKeys, modelAccess, problemOf } from "./access.ts";
import { conclude } from "./conclude.ts";
import { emptyMemory } from "./memory.ts";
import type { PassesOutcome } from "./passes.ts";
import { recall, reviewKey } from "./recall.ts";
import type { ReviewRequest, ReviewResult } from "./request.ts";
import { openSession } from "./session.ts";
import { track } from "./track.ts";

/** The pipeline. Once the change has been read, a failure gives an incomplete report that keeps what was found. */
export async function review(request: ReviewRequest): Promise<ReviewResult> {
  const { scope, settings, secrets, signal, memory = emptyMemory() } = request;
  maskKeys(request);
  const [change, rules] = await Promise.all([
    loadChange(scope, settings, secrets, signal),
    loadRules(scope.ruleFiles, settings),
  ]);

  // What needs no model. The tests go on beside the briefing.
  const checks = await runChecks(change);
  const evidence = gatherEvidence(change, settings, signal);
  const observations = evidence.then(
    (result) => result.observations,
    () => [],
  );

  // What earlier runs leave to do.
  let { provider, problem } = modelAccess(request);
  const recalled = recall(
    change,
    memory,
    provider ? reviewKey(provider, settings, rules) : memory.key,
    settings.fullReview && !!provider,
  );
  const tracked = (await track(change, memory, recalled)).filter(({ check }) => !check);
  const hasWork = recalled.due.length > 0 || tracked.some(({ status, stale }) => status === "open" && stale);

  // Plan, brief, find, ground and judge.
  let session: Session | undefined;
  let passes: PassesOutcome | undefined;
  if (provider && hasWork) {
    try {
      const known = [...tracked.filter(({ status }) => status !== "fixed"), ...checks.findings];
      session = await openSession(request);
      const { runPasses } = await import("./passes.ts");
      passes = await runPasses({ request, change, rules, recalled, known, observations }, session, tracked);
    } catch (error) {
      problem = problemOf(error, request);
    }
  }

  const model = problem ? undefined : (session?.gateway.provider.model ?? provider?.model ?? provider?.id);
  return conclude({
    request,
    change,
    recalled,
    tracked,
    checks,
    evidence: await evidence,
    passes,
    problem,
    session,
    model,
  });
}
