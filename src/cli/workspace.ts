import { existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type LocalScope, openLocalScope, type Place, type Selection } from "../change/local-scope.ts";
import { findRepository, pathWithin } from "../change/repository.ts";
import type { Scope } from "../change/scope.ts";
import { readConfigFile } from "../config/config-file.ts";
import { resolveSettings } from "../config/resolve.ts";
import type { ReviewRequest } from "../review/request.ts";
import { didYouMean } from "../support/suggest.ts";
import { COMMANDS } from "./arguments.ts";
import type { Run } from "./run.ts";
import { State } from "./state.ts";

/** Where a command works. A plain folder has no state, as nothing may be written there. */
export interface Workspace extends Place {
  state?: State;
}

const RESULT_FILES = ["report.json", "summary.md", "report.sarif", "journal.jsonl"];

export async function findWorkspace(cwd: string): Promise<Workspace> {
  const repository = await findRepository(cwd);
  return repository ? { repository, root: repository.root, state: new State(repository) } : { root: cwd };
}

/** With links followed and letter case as on disk, but for a last part that is a link: git tracks the link itself. */
function truePath(path: string): string {
  if (existsSync(path) && !lstatSync(path).isSymbolicLink()) return realpathSync.native(path);
  return dirname(path) === path ? path : join(truePath(dirname(path)), basename(path));
}

/** The operands as paths from the root. None stands for everything. */
export function namedPaths({ cwd, operands }: Run, { root = cwd }: Workspace): string[] {
  const paths = operands.map((operand) => {
    const path = pathWithin(root, truePath(resolve(cwd, operand)));
    if (path === undefined) throw new Error(`"${operand}" is outside ${root}. Use --cwd to work in another folder.`);
    return path;
  });
  return paths.includes("") ? [] : [...new Set(paths)].sort();
}

/** A path that is nowhere is a slip of the hand, and must not pass for a path without changes. */
async function checkPaths(run: Run, { root = run.cwd }: Workspace, { git, base, head }: Scope): Promise<void> {
  for (const operand of run.operands) {
    const file = truePath(resolve(run.cwd, operand));
    if (lstatSync(file, { throwIfNoEntry: false })) continue;
    const lookups = [base, head].map((tree) => git.attempt(["cat-file", "-t", `${tree}:${pathWithin(root, file)}`]));
    if ((await Promise.all(lookups)).some(Boolean)) continue;
    const mayBeCommand = run.command === "review" && operand === run.operands[0] && /^\w+$/.test(operand);
    const hint = /[*?]/.test(operand) ? " For a glob, use --include." : "";
    throw new Error(
      mayBeCommand
        ? `"${operand}" is neither a command nor a path.${didYouMean(operand.toLowerCase(), COMMANDS)} See "cline-review --help".`
        : `There is no file or folder "${operand}".${hint}`,
    );
  }
}

/** An earlier run's result files are not the user's work. */
function resultFilePatterns({ cwd, settings }: Run, { root }: Workspace): string[] {
  const folder = root && settings.outputDir && pathWithin(root, truePath(resolve(cwd, settings.outputDir)));
  if (folder === undefined) return [];
  return RESULT_FILES.map((name) => `${folder && "/"}${folder.replace(/[\\*?[]/g, "\\$&")}/${name}`);
}

export async function withLocalScope<T>(
  run: Run,
  workspace: Workspace,
  selection: Selection,
  use: (scope: LocalScope) => Promise<T>,
): Promise<T> {
  const { testCommand, reports, hygieneOnly } = run.settings;
  const needs = {
    intent: !hygieneOnly,
    workTree: Boolean(testCommand) || reports.length > 0,
    excludes: resultFilePatterns(run, workspace),
  };
  const scope = await openLocalScope(workspace, selection, needs);
  try {
    await checkPaths(run, workspace, scope);
    return await use(scope);
  } finally {
    await scope.dispose();
  }
}

export async function requestFor(run: Run, scope: Scope): Promise<ReviewRequest> {
  const settings = resolveSettings(run.given, await readConfigFile(scope.ruleFiles));
  return { scope, settings, secrets: run.secrets, signal: run.signal, onProgress: run.progress.onProgress };
}
