import { realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Selection } from "../change/local-scope.ts";
import { pathWithin } from "../change/repository.ts";
import { deliver } from "./deliver.ts";
import { type LocalJob, memoryNameOf, nothingToReview, reviewLocally, sinceLastReview } from "./local-review.ts";
import type { Run } from "./run.ts";
import { findWorkspace, namedPaths, requestFor, type Workspace, withLocalScope } from "./workspace.ts";

/** An audit of one path that lies elsewhere takes place there. */
async function workspaceOf({ command, cwd, operands }: Run): Promise<Workspace> {
  const here = await findWorkspace(cwd);
  const target = resolve(cwd, operands[0] ?? ".");
  const stats = command === "audit" && operands.length === 1 && statSync(target, { throwIfNoEntry: false });
  if (!stats) return here;
  const folder = realpathSync.native(stats.isDirectory() ? target : dirname(target));
  const isHere = here.repository && pathWithin(here.root ?? cwd, folder) !== undefined;
  const there = isHere ? here : await findWorkspace(folder);
  return there.repository || pathWithin(cwd, folder) === undefined ? there : here;
}

export async function reviewCommand(run: Run): Promise<number> {
  const { base, head, staged, pr } = run.flags;
  if (pr !== undefined) return (await import("./pull-command.ts")).pullCommand(run, pr);
  const workspace = await workspaceOf(run);
  const { root, state } = workspace;
  const kind = run.command === "audit" ? "audit" : "change";
  const selection: Selection = { kind, paths: namedPaths(run, workspace), base, head, staged };

  return withLocalScope(run, workspace, selection, async (scope) => {
    const whole: LocalJob = { run, state, selection, scope, notes: [] };
    const job = run.flags.sinceLastReview ? await sinceLastReview(whole) : whole;
    const request = await requestFor(run, job.scope);
    if (run.flags.plan) {
      const memory = await state?.memory(await memoryNameOf(job));
      return (await import("./plan-view.ts")).showPlan(run, { ...request, memory }, nothingToReview(job));
    }
    const { report, journal, change } = await reviewLocally(job, request);
    return deliver(run, {
      report,
      journal,
      sources: change?.sources,
      place: root ? { root, cwd: run.cwd } : undefined,
    });
  });
}
