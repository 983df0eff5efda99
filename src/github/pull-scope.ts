import { commitFiles } from "../change/rule-files.ts";
import type { Scope } from "../change/scope.ts";
import { explain } from "./failures.ts";
import { firstLine } from "./marker.ts";
import { branchTip, type Pull } from "./pull.ts";
import type { Run } from "./run.ts";
import { onScratchRepo, type Remote, type ScratchRepo } from "./scratch-repo.ts";

const MAX_SUBJECTS = 20;

/** Tests may run only where the checkout holds this very commit, or GitHub's test merge of it. */
export async function workTreeAt(
  scratch: ScratchRepo,
  head: string,
  remote: Remote,
  signal: AbortSignal,
): Promise<Scope["workTree"]> {
  const { root = "", head: tree, parents = [] } = scratch.checkout ?? {};
  if (!tree || (tree !== head && !(parents.length === 2 && parents[1] === head))) {
    return { refusal: "the checkout does not hold the reviewed commit." };
  }
  return scratch.fetch([tree], { ...remote, refs: [] }, signal).then(
    () => ({ dir: root, tree }),
    () => ({ refusal: "the checked-out commit could not be fetched." }),
  );
}

/** From the merge base to the head, under the rules at the base branch's tip. */
export async function pullScope({ api, cwd, signal }: Run, pull: Pull): Promise<Scope> {
  const tip = (await branchTip(api, pull.baseBranch)) ?? pull.base;
  // The tip holds a merged pull request whole, which would leave nothing to review.
  const basehead = `${pull.isOpen ? tip : pull.base}...${pull.head}`;
  const { data: comparison } = await api.octokit.rest.repos
    .compareCommitsWithBasehead({ ...api.repo, basehead, per_page: MAX_SUBJECTS })
    .catch(explain("find the merge base", "contents: read"));
  const base = comparison.merge_base_commit.sha;
  const commits = comparison.commits.filter(({ parents }) => parents.length < 2);
  const remote = {
    url: `${pull.repoUrl}.git`,
    token: api.token,
    refs: [`refs/pull/${pull.number}/head`, `refs/heads/${pull.baseBranch}`],
  };

  return onScratchRepo(cwd, async (scratch) => {
    await scratch.fetch([pull.head, base, tip], remote, signal);
    return {
      kind: "change",
      git: scratch.git,
      base,
      head: pull.head,
      paths: [],
      intent: {
        title: pull.title,
        description: pull.description,
        commits: commits.map(({ commit }) => firstLine(commit.message)),
      },
      ruleFiles: commitFiles(scratch.git, tip),
      history: scratch.isShallow ? undefined : pull.head,
      workTree: pull.isFork
        ? { refusal: "a fork's code is never run." }
        : await workTreeAt(scratch, pull.head, remote, signal),
      dispose: () => scratch.dispose(),
    };
  });
}
