import { type Branches, mergeBase, readBranches, unknownRef } from "./branches.ts";
import { isMerging, type Repository } from "./repository.ts";
import { commitFiles, folderFiles } from "./rule-files.ts";
import { commitSubjects, type Scope } from "./scope.ts";
import { Snapshot } from "./snapshot.ts";

/** What to review, as the user put it. */
export interface Selection {
  kind: Scope["kind"];
  /** From the root. */
  paths: string[];
  base?: string;
  head?: string;
  staged?: boolean;
  /** The trees of an earlier review, used as they are. */
  pinnedBase?: string;
  pinnedHead?: string;
  /** The base is the tree of an earlier review, whose open findings still count. */
  followsOn?: boolean;
}

export interface Place {
  /** Absent for a plain folder. */
  repository?: Repository;
  /** The work tree or plain folder. Absent in a bare repository. */
  root?: string;
}

export interface LocalScope extends Scope {
  branch?: string;
  snapshot: Snapshot;
}

interface Needs {
  /** A model will read the commits' subjects. */
  intent?: boolean;
  /** Tests or reports will be used, so it matters whether the work tree holds the reviewed code. */
  workTree?: boolean;
  /** Untracked files to leave out, as lines of a .gitignore. */
  excludes?: string[];
}

const NO_REPOSITORY =
  'This folder is not in a git repository. Go to one, or review whole files here with "cline-review audit".';
const NOT_CHECKED_OUT = "the work tree differs from the code under review";

/** Whether a path is one of `paths` or lies below one. None stands for everything. */
export function isUnder(path: string, paths: string[]): boolean {
  return paths.length === 0 || paths.some((named) => `${path}/`.startsWith(`${named}/`));
}

async function headOf(snapshot: Snapshot, place: Place, selection: Selection, needs: Needs): Promise<string> {
  const { repository } = place;
  if (selection.pinnedHead) return selection.pinnedHead;
  if (selection.staged) return snapshot.indexTree();
  if (repository && selection.head !== undefined) {
    const commit = await snapshot.git.commitOf(selection.head);
    if (!commit) throw unknownRef("--head", selection.head, repository);
    return commit;
  }
  // In a repository the rest of the work tree is context. A plain folder may be a whole home directory.
  return snapshot.workTree({ paths: repository ? [] : selection.paths, excludes: needs.excludes ?? [] });
}

async function baseOf(
  { git }: Snapshot,
  repository: Repository,
  selection: Selection,
  { defaultBase }: Branches,
  tip: string | undefined,
): Promise<string> {
  const { base, staged, head, pinnedBase } = selection;
  if (pinnedBase) return pinnedBase;
  if (!tip && base !== undefined) throw new Error("This branch has no commit yet, so --base has nothing to compare.");
  if (!tip || selection.kind === "audit") return git.emptyTree();
  if (staged && base === undefined) return tip;
  // During a merge the work tree already holds the other side's commits.
  const heads = head === undefined && isMerging(repository) ? [tip, "MERGE_HEAD"] : [tip];
  return mergeBase(git, repository, base ?? defaultBase, heads);
}

async function workTreeOf(snapshot: Snapshot, dir: string, head: string): Promise<Scope["workTree"]> {
  const [tracked, tree] = await Promise.all([snapshot.workTree(), snapshot.git.text(["rev-parse", `${head}^{tree}`])]);
  return tracked === tree ? { dir, tree: head } : { refusal: NOT_CHECKED_OUT };
}

/** Waits for all, so that no git process is left writing into a folder that is being removed. */
async function settled<T extends unknown[]>(...tasks: { [K in keyof T]: Promise<T[K]> }): Promise<T> {
  await Promise.allSettled(tasks);
  return (await Promise.all(tasks)) as T;
}

async function describeHistory(
  snapshot: Snapshot,
  repository: Repository | undefined,
  selection: Selection,
  needs: Needs,
): Promise<{ base: string; tip?: string; branch?: string; commits: string[] }> {
  const { git } = snapshot;
  if (!repository) return { base: await git.emptyTree(), commits: [] };
  const branches = await readBranches(git, repository);
  const tip = (selection.head === undefined && branches.tip) || (await git.commitOf(selection.head ?? "HEAD"));
  const base = await baseOf(snapshot, repository, selection, branches, tip);
  const hasCommits = needs.intent && tip && tip !== base && selection.kind === "change";
  return { base, tip, branch: branches.current, commits: hasCommits ? await commitSubjects(git, base, tip) : [] };
}

function openSnapshot({ repository, root }: Place, { kind, base, head, staged }: Selection): Promise<Snapshot> {
  if (repository && !root && head === undefined) {
    throw new Error("There is no work tree here. Name the commits to review with --base and --head.");
  }
  if (repository) return Snapshot.ofRepository(repository);
  if (!root || kind === "change" || base || head || staged) throw new Error(NO_REPOSITORY);
  return Snapshot.ofFolder(root);
}

export async function openLocalScope(place: Place, selection: Selection, needs: Needs = {}): Promise<LocalScope> {
  const { repository, root } = place;
  const { kind, paths } = selection;
  const snapshot = await openSnapshot(place, selection);
  try {
    const [head, { base, tip, branch, commits }] = await settled(
      headOf(snapshot, place, selection, needs),
      describeHistory(snapshot, repository, selection, needs),
    );
    const omitted = snapshot.omitted.filter(({ path }) => isUnder(path, paths));
    let workTree: Scope["workTree"] = { refusal: NOT_CHECKED_OUT };
    if (root && !selection.staged && !selection.head && !selection.pinnedHead) workTree = { dir: root, tree: head };
    else if (root && needs.workTree) workTree = await workTreeOf(snapshot, root, head);
    return {
      kind,
      git: snapshot.git,
      base,
      head,
      paths,
      intent: { commits },
      ruleFiles: root ? folderFiles(root) : commitFiles(snapshot.git, kind === "audit" ? head : base),
      history: tip,
      omitted,
      workTree,
      branch,
      snapshot,
      dispose: () => snapshot.dispose(),
    };
  } catch (error) {
    await snapshot.dispose();
    throw error;
  }
}
