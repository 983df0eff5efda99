import type { Git } from "./git.ts";
import type { Repository } from "./repository.ts";

interface Ref {
  name: string;
  commit: string;
  target: string;
  upstream: string;
  isCurrent: boolean;
}

export interface Branches {
  /** Absent on a detached head and before the first commit. */
  current?: string;
  /** The current branch's commit. */
  tip?: string;
  /** The ref that a change is compared with unless one is named. */
  defaultBase?: string;
}

const USUAL_NAMES = ["main", "master", "trunk", "develop", "development", "default"];

const branchOf = (ref: string): string => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, "");
const shorten = (ref: string): string => ref.replace(/^refs\/(heads|remotes)\//, "");

function defaultBranch(refs: Ref[]): string | undefined {
  const named = (name: string): Ref | undefined => refs.find((ref) => ref.name === name);
  const usual = USUAL_NAMES.flatMap((name) => [
    named(`refs/remotes/origin/${name}`),
    named(`refs/heads/${name}`),
    refs.find((ref) => branchOf(ref.name) === name),
  ]);
  const remoteHead = named("refs/remotes/origin/HEAD") ?? refs.find((ref) => ref.name.endsWith("/HEAD"));
  return remoteHead?.target || usual.find(Boolean)?.name;
}

export async function readBranches(git: Git, { isShallow }: Repository): Promise<Branches> {
  const format = "--format=%(refname)%00%(objectname)%00%(symref)%00%(upstream)%00%(HEAD)";
  const listing = await git.text(["for-each-ref", format, "refs/heads", "refs/remotes"]);
  const refs = listing.split("\n").map((line): Ref => {
    const [name = "", commit = "", target = "", upstream = "", mark] = line.split("\0");
    return { name, commit, target, upstream, isCurrent: mark === "*" };
  });
  const current = refs.find((ref) => ref.isCurrent);
  const main = defaultBranch(refs) ?? (refs.length === 1 && !isShallow ? current?.name : undefined);
  if (!current) return { defaultBase: main };
  const isOnDefault = main !== undefined && branchOf(main) === branchOf(current.name);
  const upstream = refs.find((ref) => ref.name === current.upstream)?.name;
  return {
    current: branchOf(current.name),
    tip: current.commit,
    defaultBase: isOnDefault ? (upstream ?? current.name) : main,
  };
}

function howToFetch(branch: string, { isShallow }: Repository): string {
  return `"git fetch ${isShallow ? "--unshallow " : ""}origin ${branch}:refs/remotes/origin/${branch}"`;
}

export function unknownRef(flag: string, ref: string, repository: Repository): Error {
  const next = repository.isShallow
    ? `This clone is shallow: get a branch and its history with ${howToFetch("BRANCH", repository)}.`
    : 'Check its spelling, or run "git fetch".';
  return new Error(`${flag} "${ref}" is not a branch, tag or commit in this repository. ${next}`);
}

/** Where `heads` left `base`. What the base gained since then is no part of the change. */
export async function mergeBase(
  git: Git,
  repository: Repository,
  base: string | undefined,
  heads: string[],
): Promise<string> {
  if (base === undefined) {
    throw new Error(
      `The default branch is not in this ${repository.isShallow ? "shallow clone" : "repository"}, so there is ` +
        `nothing to compare with. Name a base with --base, or fetch it, as in ${howToFetch("main", repository)}.`,
    );
  }
  const commit = await git.attempt(["merge-base", "--end-of-options", base, ...heads]);
  if (commit) return commit;
  if (!(await git.commitOf(heads[0] ?? "HEAD"))) {
    throw new Error(`The commit ${heads[0]} cannot be read. Run "git fsck", or clone again.`);
  }
  if (!(await git.commitOf(base))) throw unknownRef("--base", base, repository);
  throw new Error(
    repository.isShallow
      ? `This clone is too shallow to tell where the change left ${shorten(base)}. Run "git fetch --unshallow".`
      : `The change has no history in common with ${shorten(base)}. Name another base with --base.`,
  );
}
