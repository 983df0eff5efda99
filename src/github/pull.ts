import type { Finding } from "../report/report.ts";
import type { Api } from "./api.ts";
import { explain, ifMissing } from "./failures.ts";
import { WITHHELD_ID } from "./withhold.ts";

export interface Pull {
  number: number;
  title: string;
  description: string;
  author: string;
  isOpen: boolean;
  isDraft: boolean;
  isFork: boolean;
  head: string;
  /** Where the base branch stood at some time: neither its tip nor the merge base. */
  base: string;
  baseBranch: string;
  /** The base repository's page. */
  repoUrl: string;
}

export function repoUrlOf({ repo }: Api, reported: string): string {
  const server = process.env.GITHUB_SERVER_URL?.replace(/\/+$/, "");
  return server ? `${server}/${repo.owner}/${repo.repo}` : reported;
}

export async function getPull(api: Api, number: number): Promise<Pull> {
  const { data } = await api.octokit.rest.pulls
    .get({ ...api.repo, pull_number: number })
    .catch(explain(`read pull request ${number} of ${api.repo.owner}/${api.repo.repo}`, "pull-requests: read"));
  return {
    number,
    title: data.title,
    description: data.body ?? "",
    author: data.user?.login ?? "",
    isOpen: data.state === "open",
    isDraft: data.draft ?? false,
    // A fork that was deleted has no repository.
    isFork: data.head.repo?.full_name !== data.base.repo.full_name,
    head: data.head.sha,
    base: data.base.sha,
    baseBranch: data.base.ref,
    repoUrl: repoUrlOf(api, data.base.repo.html_url),
  };
}

export async function branchTip(api: Api, branch: string): Promise<string | undefined> {
  const reply = await api.octokit.rest.git
    .getRef({ ...api.repo, ref: `heads/${branch}` })
    .catch(ifMissing)
    .catch(explain(`read the branch ${branch}`, "contents: read"));
  return reply?.data.object.sha;
}

/** Links to a finding's lines as they are in the reviewed commit. */
export function fileLinker(repoUrl: string, commits: { base?: string; head?: string }): (finding: Finding) => string {
  const encode = (path: string): string =>
    encodeURIComponent(path).replaceAll("%2F", "/").replaceAll("(", "%28").replaceAll(")", "%29");
  return ({ id, path, side, line, endLine }) => {
    if (id === WITHHELD_ID) return `${repoUrl}/security/code-scanning`;
    const commit = (side === "LEFT" && commits.base) || commits.head;
    return `${repoUrl}/blob/${commit}/${encode(path)}#L${line}${endLine && endLine > line ? `-L${endLine}` : ""}`;
  };
}
