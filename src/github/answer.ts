import type { Scope } from "../change/scope.ts";
import type { Settings } from "../config/settings.ts";
import { REPOSITORY_SKILLS } from "../config/skills.ts";
import type { Usage } from "../report/report.ts";
import { inlineCode, oneLine, safeMarkdown } from "../report/safe-text.ts";
import { ask } from "../review/ask.ts";
import type { Conversation } from "./conversation.ts";
import { withoutMarker } from "./marker.ts";
import { type Trigger, threadOf } from "./replies.ts";
import type { PullRun } from "./summary.ts";
import { threadsOf } from "./threads.ts";

/** A command that someone with write permission gave, with all that is needed to act on it. */
export interface Errand {
  run: PullRun;
  trigger: Trigger;
  conversation: Conversation;
  scope: Scope;
  settings: Settings;
}

export interface Answer {
  markdown: string;
  /** Markdown that offers a line for the repository's own skill, if the text said why a finding is wrong. */
  offer?: string;
  usage: Usage;
}

const MAX_THREAD_POSTS = 20;

export function findingIdInThread({ conversation, trigger }: Errand): string | undefined {
  const thread = threadOf(conversation, trigger);
  const owners = [...threadsOf(conversation.memory?.findings ?? [], conversation.threads)];
  return owners.find(([, other]) => other === thread)?.[0] ?? thread?.findingId;
}

/** Puts a comment to the agent that also serves the command line's `ask`. */
export async function answer(errand: Errand, text: string, aboutId = findingIdInThread(errand)): Promise<Answer> {
  const { run, trigger, conversation, scope, settings } = errand;
  const { memory } = conversation;
  const thread = threadOf(conversation, trigger);
  const earlier = thread && [thread, ...thread.replies.filter(({ id }) => id < trigger.id).slice(-MAX_THREAD_POSTS)];
  const { answer, rule, usage } = await ask(
    { scope, settings, memory, secrets: run.secrets, signal: run.signal },
    {
      text,
      findings: memory?.findings.filter(({ status }) => status === "open") ?? [],
      about: memory?.findings.find(({ id }) => id === aboutId),
      thread: earlier?.map(({ author, body }) => `${author}: ${withoutMarker(body)}`),
    },
  );
  const file = inlineCode(`${REPOSITORY_SKILLS}/lessons.md`);
  const offer =
    rule &&
    `To keep this out of later reviews, add this line to ${file}:\n\n\`\`\`\`text\n- ${oneLine(rule)}\n\`\`\`\``;
  return { markdown: safeMarkdown(answer), offer, usage };
}
