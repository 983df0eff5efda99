import type { Finding } from "../report/report.ts";
import { overlaps } from "../review/select.ts";
import { messageOf } from "../support/errors.ts";
import { type Api, graphql } from "./api.ts";
import type { Thread } from "./conversation.ts";
import { explain, isForbidden } from "./failures.ts";
import { fits, marker, withoutMarker } from "./marker.ts";
import type { Run } from "./run.ts";

export interface Resolution {
  id: string;
  isResolved: boolean;
  resolvedBy: { login: string } | null;
}

interface ThreadPage {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  nodes: (Resolution & { comments: { nodes: { fullDatabaseId: string }[] } })[];
}

const THREADS = `query ($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { id isResolved resolvedBy { login } comments(first: 1) { nodes { fullDatabaseId } } }
    }
  } }
}`;
const RESOLVE = "mutation ($id: ID!) { resolveReviewThread(input: { threadId: $id }) { thread { id } } }";

async function* threadNodes(api: Api, number: number): AsyncGenerator<ThreadPage["nodes"][number]> {
  type Reply = { repository: { pullRequest: { reviewThreads: ThreadPage } } };
  let after: string | null = null;
  do {
    const reply: Reply = await graphql<Reply>(api, THREADS, { ...api.repo, number, after });
    const { nodes, pageInfo } = reply.repository.pullRequest.reviewThreads;
    yield* nodes;
    after = pageInfo.hasNextPage ? pageInfo.endCursor : null;
  } while (after);
}

/** By the id of a thread's first comment. If they cannot be read, no thread counts as resolved in this run. */
export async function readResolutions(run: Run, number: number): Promise<Map<number, Resolution>> {
  try {
    const nodes = await Array.fromAsync(threadNodes(run.api, number)).catch(
      explain("read which threads are resolved", "pull-requests: read"),
    );
    return new Map(nodes.map((node) => [Number(node.comments.nodes[0]?.fullDatabaseId), node]));
  } catch (error) {
    run.warnings.add(messageOf(error));
    return new Map();
  }
}

/**
 * The thread of each finding that has one, by the finding's id. A thread whose id no finding has (the memory was
 * lost, or another run quoted other code) belongs to the finding on its lines. One marked fixed belongs to none.
 */
export function threadsOf(findings: Finding[], threads: Thread[]): Map<string, Thread> {
  const live = threads.filter(({ isFixed }) => !isFixed);
  const ids = new Set(findings.map(({ id }) => id));
  const orphans = live.filter(({ findingId }) => !ids.has(findingId));
  return new Map(
    findings.flatMap((finding): [string, Thread][] => {
      const thread =
        live.find(({ findingId }) => findingId === finding.id) ??
        orphans.find(({ path, side, lines }) => lines && overlaps(finding, { ...finding, path, side, ...lines }));
      return thread ? [[finding.id, thread]] : [];
    }),
  );
}

/** The mark comes first: by it a later run tells the reviewer's own resolving from a person's dismissal. */
export async function closeFixedThreads(
  run: Run,
  number: number,
  threads: Thread[],
  { name, head }: { name: string; head: string },
): Promise<void> {
  if (threads.length === 0) return;
  const { api } = run;
  const resolutions = await readResolutions(run, number);
  let mayResolve = true;
  for (const thread of threads) {
    const mark = `${marker("finding", name, thread.findingId, "fixed")}\n\n✅ **Fixed** in ${head.slice(0, 7)}.`;
    const whole = `${mark}\n\n${withoutMarker(thread.body)}`;
    const resolution = resolutions.get(thread.id);
    try {
      await api.octokit.rest.pulls
        .updateReviewComment({ ...api.repo, comment_id: thread.id, body: fits(whole) ? whole : mark })
        .catch(explain("mark a comment as fixed", "pull-requests: write"));
      if (!mayResolve || !resolution || resolution.isResolved) continue;
      await graphql(api, RESOLVE, { id: resolution.id }).catch((error) => {
        mayResolve = false;
        if (!isForbidden(error)) explain("resolve a fixed finding's thread", "contents: write")(error);
      });
    } catch (error) {
      run.warnings.add(messageOf(error));
    }
  }
}
