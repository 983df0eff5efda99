import type { Memory } from "../review/memory.ts";
import { packMemory, unpackMemory } from "../review/pack.ts";
import type { Api } from "./api.ts";
import { type Post, toPost } from "./conversation.ts";
import { explain, writeOnce } from "./failures.ts";
import { firstLine, MAX_MEMORY_BYTES, markedBody, marker, readMarker } from "./marker.ts";
import { ownLogin } from "./people.ts";

/** What an audit's marker holds. */
export interface AuditState {
  memory?: Memory;
  /** How many open findings are left out of the memory, and kept by code scanning alone. */
  withheld: number;
}

export interface TrackingIssue extends AuditState {
  number: number;
  url: string;
}

const PERMISSION = "issues: write";

export async function findTrackingIssue(api: Api, name: string): Promise<TrackingIssue | undefined> {
  const { octokit, repo } = api;
  // Knowing the account only shortens the list.
  const creator = await ownLogin(api).catch(() => undefined);
  const query = { ...repo, creator, state: "all", sort: "updated", per_page: 100 } as const;
  for await (const { data } of octokit.paginate.iterator(octokit.rest.issues.listForRepo, query)) {
    for (const issue of data) {
      if (issue.pull_request || readMarker(issue.body)?.kind !== "audit") continue;
      const { marker, url } = toPost(issue, name, await ownLogin(api, [issue.user?.login ?? ""]));
      if (!marker) continue;
      const [withheld, memory = ""] = marker.fields;
      // Without the count there is no telling whether the memory is whole.
      const state = /^\d+$/.test(withheld ?? "") && { withheld: Number(withheld), memory: unpackMemory(memory) };
      return { number: issue.number, url, withheld: 0, ...state };
    }
  }
  return undefined;
}

export async function readIssueComments(api: Api, issue: TrackingIssue, name: string): Promise<Post[]> {
  const query = { ...api.repo, issue_number: issue.number, per_page: 100 };
  const comments = await api.octokit
    .paginate(api.octokit.rest.issues.listComments, query)
    .catch(explain("read the tracking issue's comments", PERMISSION));
  return comments.map((comment) => toPost(comment, name, api.known.login));
}

/** Creates or updates the one issue, and gives its URL. A clean first audit makes a closed one, to hold the memory. */
export async function writeTrackingIssue(
  api: Api,
  name: string,
  { memory, withheld, isDone }: AuditState & { isDone: boolean },
  render: (maxBytes: number) => string,
): Promise<string> {
  const { issues } = api.octokit.rest;
  const packed = memory ? [packMemory(memory, MAX_MEMORY_BYTES)] : [];
  const body = markedBody(marker("audit", name, String(withheld), ...packed), render);
  const state = isDone ? "closed" : "open";

  const existing = await findTrackingIssue(api, name);
  const { number, url } =
    existing ??
    (await writeOnce(
      api,
      async () => {
        const { data } = await issues.create({ ...api.repo, title: `Audit by ${name}`, body });
        return { number: data.number, url: data.html_url };
      },
      () => findTrackingIssue(api, name),
    ));
  if (!existing && !isDone) return url;
  const target = { ...api.repo, issue_number: number };
  await writeOnce<unknown>(
    api,
    () => issues.update({ ...target, body, state, ...(isDone && { state_reason: "completed" }) }),
    async () => {
      const { data } = await issues.get(target);
      return data.state === state && firstLine(data.body ?? "") === firstLine(body) ? data : undefined;
    },
  );
  return url;
}
