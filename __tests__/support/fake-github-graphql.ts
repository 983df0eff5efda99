import { allows } from "./fake-github-rules.ts";

function connection(items, { first, after }) {
  if (!(first >= 1 && first <= 100)) throw new Error("A connection needs a first from 1 to 100");
  const end = Number(after ?? 0) + first;
  return {
    nodes: items.slice(end - first, end),
    pageInfo: { hasNextPage: end < items.length, endCursor: String(end) },
  };
}

function demand(token, ...permissions) {
  if (permissions.every((permission) => allows(token, permission))) return;
  throw Object.assign(new Error("Resource not accessible by integration"), { type: "FORBIDDEN" });
}

function threadNode(pull, { id }) {
  const comments = pull.inline.filter((comment) => (comment.in_reply_to_id ?? comment.id) === id);
  return {
    id: `PRRT_${id}`,
    isResolved: pull.resolved.has(id),
    resolvedBy: pull.resolved.has(id) ? { login: pull.resolved.get(id) } : null,
    comments: (page) =>
      connection(
        comments.map((comment) => ({ fullDatabaseId: String(comment.id) })),
        page,
      ),
  };
}

export function graphqlRoot(hub, token) {
  return {
    viewer: { login: token.login },
    repository: {
      pullRequest({ number }) {
        demand(token, "pull-requests: read");
        const pull = hub.pulls.get(number);
        return {
          reviewThreads: (page) =>
            connection(
              pull.threads().map((thread) => threadNode(pull, thread)),
              page,
            ),
        };
      },
    },
    resolveReviewThread({ input }) {
      demand(token, "pull-requests: write", "contents: write");
      const id = Number(input.threadId.replace("PRRT_", ""));
      const pull = [...hub.pulls.values()].find((one) => one.threads().some((thread) => thread.id === id));
      pull.resolve(token.login, { id });
      return { thread: threadNode(pull, { id }) };
    },
  };
}
