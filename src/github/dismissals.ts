import { dismiss, type Memory } from "../review/memory.ts";
import { messageOf } from "../support/errors.ts";
import { parseCommand } from "./commands.ts";
import type { Conversation, Post } from "./conversation.ts";
import { canWrite } from "./people.ts";
import type { Run } from "./run.ts";
import { readResolutions, threadsOf } from "./threads.ts";

type Claim = [findingId: string, by: string];

/** An id may be cut short, as a commit's may. */
export function isNamedBy(ids: string[], findingId: string): boolean {
  return ids.some((id) => findingId.startsWith(id));
}

function claimsIn(comments: Post[], openIds: string[]): Claim[] {
  return comments.flatMap(({ body, author }) => {
    const command = parseCommand(body, false);
    const named = command?.name === "dismiss" ? openIds.filter((id) => isNamedBy(command.ids, id)) : [];
    return named.map((id): Claim => [id, author]);
  });
}

async function honour({ api, warnings }: Run, memory: Memory, claims: Claim[]): Promise<Memory> {
  const ids: string[] = [];
  for (const [id, by] of claims) {
    const isAllowed = await canWrite(api, by).catch((error) => void warnings.add(messageOf(error)));
    if (isAllowed) ids.push(id);
  }
  return dismiss(memory, ids);
}

function openIdsOf(memory: Memory): string[] {
  return memory.findings.filter(({ status }) => status === "open").map(({ id }) => id);
}

/** Applies each `/dismiss ID` among these comments. */
export function applyDismissCommands(run: Run, memory: Memory, comments: Post[]): Promise<Memory> {
  return honour(run, memory, claimsIn(comments, openIdsOf(memory)));
}

/** Dismissals are read from the pull request on every run, so none is lost with a cancelled job or a damaged marker. */
export async function applyDismissals(
  run: Run,
  number: number,
  memory: Memory,
  conversation: Conversation,
): Promise<Memory> {
  const openIds = openIdsOf(memory);
  const threads = [...threadsOf(memory.findings, conversation.threads)].filter(([id]) => openIds.includes(id));
  const resolutions = threads.length > 0 ? await readResolutions(run, number) : undefined;
  const inThreads = threads.flatMap(([id, thread]) => {
    const resolution = resolutions?.get(thread.id);
    const repliers = thread.replies.filter(({ body }) => parseCommand(body, true)?.name === "dismiss");
    const people = [...repliers.map(({ author }) => author), resolution?.isResolved && resolution.resolvedBy?.login];
    return people.flatMap((by): Claim[] => (by ? [[id, by]] : []));
  });
  return honour(run, memory, [...inThreads, ...claimsIn(conversation.comments, openIds)]);
}
