import { runAction } from "../__tests__/support/action.ts";
import { startGitHub } from "../__tests__/support/fake-github.ts";
import { findAnchor, startInstantModel } from "./instant-model.ts";
import { ownTime } from "./measure.ts";
import { startProxy } from "./proxy.ts";
import { BASE, git, HEAD } from "./repository.ts";
import { modelEnv } from "./reviewers.ts";
import { INSTANT } from "./run.ts";
import type { Timing } from "./timing.ts";

/**
 * The Action's first review of the change as a pull request, from a shallow checkout to the posted review.
 * The time that the tests' fake GitHub takes to answer counts as the Action's own.
 */
export async function timeAction(entry: string, source: string): Promise<Timing> {
  const [base, head] = (await git(source, ["rev-parse", BASE, HEAD])).split("\n");
  const model = await startInstantModel(await findAnchor(source));
  const proxy = await startProxy(model);
  const hub = await startGitHub({ source, sourceCommit: base });
  try {
    const { code, log, start, end } = await runAction(hub, hub.openPull(head).event("opened"), {
      entry,
      model: { env: modelEnv({ url: proxy.url, model: INSTANT }) },
    });
    if (code !== 0) throw new Error(`The Action failed:\n${log}`);
    const ownSeconds = ownTime({ start, end }, proxy.exchanges) / 1000;
    return { calls: proxy.exchanges.length, ownSeconds, wallSeconds: (end - start) / 1000, peakMegabytes: null };
  } finally {
    for (const server of [proxy, model, hub]) server.close();
  }
}
