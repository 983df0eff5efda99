import { keysInEnvironment, MissingKeyError, type Provider, resolveProvider } from "../agent/provider.ts";
import type { Rules } from "../config/rules.ts";
import type { Problem } from "../report/report.ts";
import { describeError } from "../support/errors.ts";
import { digest } from "../support/text.ts";
import type { ReviewRequest } from "./request.ts";

export function maskKeys({ secrets, settings }: ReviewRequest): void {
  const usual = process.env[`${settings.provider?.toUpperCase().replaceAll("-", "_")}_API_KEY`];
  for (const key of [settings.apiKey, settings.githubToken, usual, ...keysInEnvironment()]) secrets.add(key);
}

export function problemOf(error: unknown, { withheldKey }: ReviewRequest): Problem {
  if (withheldKey && error instanceof MissingKeyError) return { kind: "withheld-key", message: withheldKey };
  return { kind: "fault", message: describeError(error) };
}

export interface Reviewer {
  model: string;
  rules: Rules;
  /** A hash of whatever would make a model review the same code differently. */
  key: string;
}

function providerFor({ settings, withheldKey }: ReviewRequest): Provider {
  // Whatever else is wrong or missing in such a run, the likely cause is that its secrets were withheld.
  const hasKey = settings.apiKey || keysInEnvironment().some(Boolean);
  if (withheldKey && !hasKey && settings.provider !== "ollama") throw new MissingKeyError();
  return resolveProvider(settings);
}

/** Who reviews, or why nobody can. Neither under `hygiene-only`. */
export async function modelAccess(request: ReviewRequest): Promise<{ reviewer?: Reviewer; problem?: Problem }> {
  const { scope, settings } = request;
  if (settings.hygieneOnly) return {};
  const rules = await (await import("../config/rules.ts")).loadRules(scope.ruleFiles, settings);
  try {
    const { id, model = id } = providerFor(request);
    const { finder, audit, judge } = rules.passes;
    const shape = [id, model, settings.judgeModel, settings.lightModel, settings.minSeverity];
    return {
      reviewer: { model, rules, key: digest(JSON.stringify([shape, { ...rules, passes: [finder, audit, judge] }])) },
    };
  } catch (error) {
    return { problem: problemOf(error, request) };
  }
}
