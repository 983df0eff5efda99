import { loadChange } from "../change/change.ts";
import { runChecks, runTools } from "../checks/checks.ts";
import { maskKeys, modelAccess, problemOf } from "./access.ts";
import { conclude, type Results } from "./conclude.ts";
import { emptyMemory } from "./memory.ts";
import { recall } from "./recall.ts";
import type { ReviewRequest, ReviewResult } from "./request.ts";
import { openSession } from "./session.ts";
import { needsJudge, track } from "./track.ts";

/** The pipeline. Once the change has been read, a failure gives an incomplete report that keeps what was found. */
export async function review(request: ReviewRequest): Promise<ReviewResult> {
  const { scope, settings, secrets, signal, memory = emptyMemory() } = request;
  maskKeys(request);
  const [change, { reviewer, problem }] = await Promise.all([
    loadChange(scope, settings, secrets, signal),
    modelAccess(request),
  ]);

  // What needs no model. The tests run on beside the briefing.
  const checks = await runChecks(change);
  const evidence = runTools(change, settings, signal);

  // What earlier runs leave to do.
  const recalled = recall(change, memory, reviewer?.key ?? memory.key, settings.fullReview && !!reviewer);
  const tracked = await track(change, memory, recalled);
  const results: Results = { request, change, checks, recalled, tracked, problem, model: reviewer?.model };

  // Plan, brief, find, ground and judge.
  if (reviewer && (recalled.due.length > 0 || tracked.some(needsJudge))) {
    try {
      const known = [...tracked.filter(({ status }) => status !== "fixed"), ...checks.findings];
      const material = { request, change, rules: reviewer.rules, recalled, known, evidence };
      results.session = await openSession(request);
      results.passes = await (await import("./passes.ts")).runPasses(material, results.session, tracked);
    } catch (error) {
      results.problem = problemOf(error, request);
    }
  }

  // Select, remember and report.
  return conclude(results, await evidence);
}
