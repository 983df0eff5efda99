import { truncate } from "../support/text.ts";
import { type Conversation, type Post, readConversation, type Thread } from "./conversation.ts";
import { explain, writeOnce } from "./failures.ts";
import { MAX_BODY_BYTES, marker } from "./marker.ts";
import type { PullRun } from "./summary.ts";

/** The comment that started a run. */
export interface Trigger {
  id: number;
  author: string;
  /** Set for a comment on the code: the first comment of its thread. */
  threadId?: number;
}

// A character of the text takes at most three bytes, and the marker needs room.
const MAX_REPLY_CHARACTERS = Math.floor(MAX_BODY_BYTES / 3) - 200;

export function threadOf({ threads }: Conversation, { threadId }: Trigger): Thread | undefined {
  return threads.find(({ id }) => id === threadId);
}

export function findReply(conversation: Conversation, trigger: Trigger, key = String(trigger.id)): Post | undefined {
  const posts = trigger.threadId ? (threadOf(conversation, trigger)?.replies ?? []) : conversation.comments;
  return posts.find(({ marker }) => marker?.kind === "reply" && marker.fields[0] === key);
}

/** Answers where the comment was made. `isFinal` is false for a failure, which a re-run may still answer. */
export async function reply(run: PullRun, trigger: Trigger, markdown: string, isFinal = true): Promise<void> {
  if (!run.post) return;
  const { api, pull, name } = run;
  const { pulls, issues } = api.octokit.rest;
  const key = isFinal ? String(trigger.id) : `${trigger.id}-failed`;
  const body = `${marker("reply", name, key)}\n\n${truncate(run.secrets.mask(markdown), MAX_REPLY_CHARACTERS)}`;
  const look = async (): Promise<Post | undefined> =>
    findReply(await readConversation(api, pull.number, name), trigger, key);
  const { threadId: comment_id } = trigger;
  if (await look()) return;
  await writeOnce<unknown>(
    api,
    () =>
      comment_id
        ? pulls.createReplyForReviewComment({ ...api.repo, pull_number: pull.number, comment_id, body })
        : issues.createComment({ ...api.repo, issue_number: pull.number, body }),
    look,
  ).catch(explain("post the reply", "pull-requests: write"));
}

/** Shows that a command was seen. It is a courtesy, so a failure is ignored. */
export async function acknowledge({ api, post }: PullRun, { id, threadId }: Trigger): Promise<void> {
  if (!post) return;
  const { createForPullRequestReviewComment, createForIssueComment } = api.octokit.rest.reactions;
  const react = threadId ? createForPullRequestReviewComment : createForIssueComment;
  await react({ ...api.repo, comment_id: id, content: "eyes" }).catch(() => {});
}
