import type { PassName } from "../config/rules.ts";
import type { Settings } from "../config/settings.ts";
import type { Problem } from "../report/report.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { messageOf } from "../support/errors.ts";
import { collapseSpace, truncate } from "../support/text.ts";
import type { Budget } from "./budget.ts";
import { explainFailure } from "./failure.ts";
import type { Gateway, Role } from "./gateway.ts";
import type { Guard } from "./guard.ts";
import type { MeteredModel } from "./metered-model.ts";

/** All that is known of a pass that did not finish. */
interface Stop {
  pass: PassName;
  role: Role;
  model: MeteredModel;
  guard: Guard;
  /** The SDK's own word for it. */
  message: string;
  overflowed: boolean;
}

interface Run {
  settings: Settings;
  secrets: Secrets;
  signal: AbortSignal;
  gateway: Gateway;
  budget: Budget;
}

const PASS_TITLES: Record<PassName, string> = {
  finder: "The review",
  audit: "The audit",
  judge: "The judge",
  ask: "The answer",
  fix: "The fix",
};

function causeOf({ role, model, guard, message, overflowed }: Stop, { settings, secrets, gateway }: Run): string {
  const { id } = gateway.profiles[role];
  if (overflowed) return `the request does not fit the context window of ${id}. Use a model with a larger one.`;
  if (guard.finishReason === "max-tokens")
    return `the replies of ${id} were cut off by the output limit. Run again, or use another model.`;
  if (guard.finishReason === "content-filter")
    return `the provider's content filter stopped ${id}. Use another model, or "exclude" the file.`;
  if (guard.answersInProse) return `${id} answered in prose. Use a model that can call tools.`;
  if (!model.lastError && message.includes("maxIterations")) {
    const refusal = guard.refusal && truncate(collapseSpace(secrets.mask(guard.refusal)), 120);
    const detail = refusal ? `, and its last call was refused (${refusal})` : "";
    return `${id} used all ${settings.maxTurns} turns${detail}. Raise "max-turns", or use a stronger model.`;
  }
  return explainFailure({
    provider: gateway.provider,
    model: id,
    setting: id === gateway.profiles.main.id ? "model" : `${role}-model`,
    ...model.answer,
    message: secrets.mask(model.lastError ?? message),
  });
}

export function explainStop(stop: Stop, run: Run): Problem {
  const { answer, isWaiting, hitCap } = stop.model;
  if (run.signal.aborted) {
    const refused = answer && answer.status >= 400 ? `, whose last answer was HTTP ${answer.status}` : "";
    const waiting = isWaiting || refused ? ` It was waiting for the model${refused}.` : "";
    return { kind: "fault", message: messageOf(run.signal.reason) + waiting };
  }
  if (hitCap) {
    const outcome =
      run.budget.usage().calls > 0 ? "ended the run. Run again to go on, or raise" : "is too low for one call. Raise";
    return { kind: "cost", message: `The cost cap of ${run.budget.description} ${outcome} "max-cost".` };
  }
  return { kind: "fault", message: `${PASS_TITLES[stop.pass]} did not finish: ${causeOf(stop, run)}` };
}
