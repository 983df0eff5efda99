import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isUnder, type LocalScope, type Selection } from "../change/local-scope.ts";
import { gitIn } from "../change/repository.ts";
import { type FixRequest, fixFindings } from "../fix/loop.ts";
import { applyCommand } from "../fix/patch.ts";
import { openFindings } from "../report/report.ts";
import type { Memory } from "../review/memory.ts";
import { openSession } from "../review/session.ts";
import { deliver } from "./deliver.ts";
import { fixView } from "./fix-view.ts";
import { reviewLocally, shapingFlags } from "./local-review.ts";
import { reportView } from "./report-view.ts";
import type { Run } from "./run.ts";
import type { State } from "./state.ts";
import type { LastReview } from "./state-schema.ts";
import { penFor } from "./terminal.ts";
import { findWorkspace, namedPaths, requestFor, type Workspace, withLocalScope } from "./workspace.ts";

const DEFAULT_PASSES = 5;

/** The last review, unless it was of other code than the command asks for. */
async function reviewToFollow(
  run: Run,
  { repository, state }: Workspace,
  paths: string[],
): Promise<LastReview | undefined> {
  const last = await state?.lastReview();
  if (!repository || !last?.local || run.flags.base) return undefined;
  const { selection, branch } = last.local;
  // A commit hook that found nothing says nothing about the rest of the branch.
  if (selection.staged && openFindings(last.report).length === 0) return undefined;
  const current = await gitIn(repository).text(["branch", "--show-current"]);
  const isSameKind = !run.flags.audit || selection.kind === "audit";
  const isSameBranch = !branch || !current || branch === current;
  return isSameBranch && isSameKind && paths.every((path) => isUnder(path, selection.paths)) ? last : undefined;
}

/** The same question as last time, asked of the work tree. If nothing has changed, the memory answers it. */
function selectionFor({ flags }: Run, paths: string[], last: LastReview["local"]): Selection {
  if (!last) return { kind: flags.audit ? "audit" : "change", paths, base: flags.base };
  const { staged, head: _, ...selection } = last.selection;
  return staged && selection.kind === "change" ? { ...selection, pinnedBase: last.base } : selection;
}

/** A fix may lie anywhere, so after a pass the judge looks at every open finding again. */
function inDoubt(memory: Memory): Memory {
  return { ...memory, findings: memory.findings.map((one) => (one.status === "open" ? { ...one, stale: true } : one)) };
}

/** Under the git directory if it can be, else in a temporary folder. */
class UndoFile {
  path: string | undefined;
  readonly #name = `${new Date().toISOString().replace(/\W/g, "-")}-${process.pid}.patch`;
  readonly #state: State | undefined;

  constructor(state: State | undefined) {
    this.#state = state;
  }

  readonly save = async (patch: Buffer): Promise<void> => {
    const previous = this.path;
    this.path = patch.length > 0 ? await this.#store(patch) : undefined;
    if (previous && previous !== this.path) await rm(previous, { force: true });
  };

  async #store(patch: Buffer): Promise<string> {
    const stored = await this.#state?.saveUndo(this.#name, patch).catch(() => undefined);
    if (stored) return stored;
    const path = join(await mkdtemp(join(tmpdir(), "cline-review-undo-")), this.#name);
    await writeFile(path, patch);
    return path;
  }
}

export async function fixCommand(started: Run): Promise<number> {
  const { flags, progress, secrets, signal, cwd } = started;
  const workspace = await findWorkspace(cwd);
  const { root, state } = workspace;
  if (!root) throw new Error("There is no work tree here to fix.");
  if (!state && !flags.audit)
    throw new Error('This folder is not in a git repository. Use "cline-review fix --audit".');
  const paths = namedPaths(started, workspace);
  const last = await reviewToFollow(started, workspace, paths);
  const run = { ...started, given: { ...shapingFlags(last?.given ?? {}), ...started.given } };
  const selection = selectionFor(run, paths, last?.local);

  return withLocalScope(run, workspace, selection, async (firstScope) => {
    // The rules are read once, so that no edit can change the review that checks it.
    const first = await requestFor(run, firstScope);
    const session = await openSession(first);
    let memory: Memory | undefined;

    const withReview: FixRequest["withReview"] = ({ edited, testsPass }, use) => {
      const outside = edited.filter((path) => !isUnder(path, selection.paths));
      const widened = { ...selection, paths: [...new Set([...selection.paths, ...outside])] };
      const settings = {
        ...first.settings,
        fullReview: first.settings.fullReview && !memory,
        testCommand: testsPass ? undefined : first.settings.testCommand,
      };
      async function reviewAndUse(scope: LocalScope): ReturnType<typeof use> {
        const { pinnedBase } = selection;
        if (pinnedBase && !(await scope.snapshot.restore(last?.local?.objects ?? {}, [pinnedBase]))) {
          throw new Error("The base of the last review is gone. Review again, then fix.");
        }
        const job = { run, state, selection: widened, scope, notes: [] };
        const result = await reviewLocally(job, { ...first, scope, settings, session, memory });
        memory = inDoubt(result.memory);
        return use(result);
      }
      return memory ? withLocalScope(run, workspace, widened, reviewAndUse) : reviewAndUse(firstScope);
    };

    const undo = new UndoFile(state);
    const result = await fixFindings({
      root,
      secrets,
      signal,
      session,
      withReview,
      settings: first.settings,
      maxPasses: flags.recursive ? (flags.maxPasses ?? DEFAULT_PASSES) : undefined,
      wanted: (finding) => isUnder(finding.path, paths),
      saveUndo: undo.save,
      onStep: (title) => progress.step(title),
    });

    const { passes, stopped, journal } = result;
    const undoCommand = undo.path && applyCommand(root, undo.path);
    const report = { ...result.report, fix: { passes, stopped, undoPatch: undo.path, undoCommand } };
    const pen = await penFor(process.stdout);
    const review = await reportView(pen, report, { place: { root, cwd } });
    const code = await deliver(run, { report, journal, text: fixView(pen, result, review, undoCommand) });
    if (flags.format === "markdown" || flags.format === "sarif") {
      process.stderr.write(`${fixView(await penFor(process.stderr), result, "", undoCommand)}\n`);
    }
    return code;
  });
}
