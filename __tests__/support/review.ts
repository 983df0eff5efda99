import { resolveSettings } from "../../src/config/resolve.ts";
import { review } from "../../src/review/review.ts";
import { Secrets } from "../../src/secrets/secrets.ts";
import { scopeOf } from "./change.ts";

export function requestOf(repo, model, { settings = {}, scope = {}, ...rest } = {}) {
  return {
    scope: scopeOf(repo, scope),
    settings: resolveSettings(settings, {}, model.env),
    secrets: new Secrets(),
    signal: new AbortController().signal,
    ...rest,
  };
}

/** The pipeline in this process, with the real SDK against a loopback model. */
export function reviewOf(repo, model, options?) {
  return review(requestOf(repo, model, options));
}

/** Reviews the branch against main as it stands each time, carrying the memory along as a front end does. */
export function reviewer(repo, model, settings = {}) {
  const state = { memory: undefined };
  const run = async (more = {}) => {
    const range = { dir: repo.dir, base: repo.git("merge-base", "main", "HEAD"), head: repo.git("rev-parse", "HEAD") };
    const { report, memory } = await reviewOf(range, model, {
      settings: { ...settings, ...more },
      memory: state.memory,
    });
    state.memory = memory;
    const requests = model.take();
    return { report, requests, passes: requests.map(({ pass }) => pass).sort() };
  };
  return Object.assign(run, { state });
}
