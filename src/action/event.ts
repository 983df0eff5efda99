import { readFile } from "node:fs/promises";
import type { Settings } from "../config/settings.ts";
import { type Command, parseCommand } from "../github/commands.ts";
import type { Trigger } from "../github/replies.ts";

/** The parts of a webhook payload that are used. All else about a pull request is read afresh. */
interface Payload {
  action?: string;
  before?: string;
  pull_request?: { number: number; head?: { sha: string } };
  issue?: { number: number; pull_request?: object };
  comment?: { id: number; body: string | null; in_reply_to_id?: number; user: { login: string } | null };
  merge_group?: { head_sha: string };
}

export type Task =
  | { type: "skip"; reason: string }
  | { type: "queue"; head?: string }
  | { type: "audit" }
  /** `replaced` is the head before the push. */
  | { type: "review"; number: number; replaced?: string }
  | { type: "command"; number: number; trigger: Trigger; command: Command };

async function readPayload(): Promise<Payload> {
  const path = process.env.GITHUB_EVENT_PATH;
  return path ? JSON.parse(await readFile(path, "utf8")) : {};
}

function commentTask({ action, comment, issue, pull_request }: Payload): Task {
  const number = pull_request?.number ?? (issue?.pull_request && issue.number);
  if (!number || !comment) return { type: "skip", reason: "The comment is not on a pull request." };
  const command = action === "created" && parseCommand(comment.body ?? "", comment.in_reply_to_id !== undefined);
  if (!command) return { type: "skip", reason: "The comment is not a new command." };
  const threadId = pull_request && (comment.in_reply_to_id ?? comment.id);
  return { type: "command", number, command, trigger: { id: comment.id, author: comment.user?.login ?? "", threadId } };
}

/** What the event asks for. */
export async function readTask(mode: Settings["mode"]): Promise<Task> {
  const event = process.env.GITHUB_EVENT_NAME;
  if (!event) throw new Error("GITHUB_EVENT_NAME is not set. Outside a workflow, use the cline-review command.");
  if (mode === "audit") return { type: "audit" };
  const payload = await readPayload();
  if (event === "merge_group") return { type: "queue", head: payload.merge_group?.head_sha };
  if (event === "issue_comment" || event === "pull_request_review_comment") return commentTask(payload);
  if (event === "pull_request_review") return { type: "skip", reason: "A submitted review is not a command." };
  const { pull_request: pull, before } = payload;
  if (pull) return { type: "review", number: pull.number, replaced: before === pull.head?.sha ? undefined : before };
  if (mode !== "review" && ["schedule", "workflow_dispatch"].includes(event)) return { type: "audit" };
  throw new Error(
    `The "${event}" event has no pull request to review. Run on pull_request, or set "mode: audit" to audit the default branch.`,
  );
}
