import type { AgentHooks } from "./sdk.ts";
import type { Tool } from "./tool.ts";

const LAST_TURN = "This is your last turn, and there are no more look-ups. Finish now with what you have.";
const MAX_PROSE_REPLIES = 3;
// The SDK has retried each of these already, and would go on for every turn if they hold a call.
const MAX_BROKEN_REPLIES = 2;
const CUT_OFF = "Refused: your reply was cut off. Send what was missing, then call this again.";

/** Keeps one pass to its tools and turns, and keeps it from ending on a reply that partly failed. */
export class Guard {
  /** Why the model's last reply ended. */
  finishReason: string | undefined;
  proseReplies = 0;
  /** The first error that a call of the last reply got. */
  refusal: string | undefined;
  #allowed: Tool[];
  #lastCall: string | undefined;
  #brokenReplies = 0;
  #calls = new Map<string, PromiseWithResolvers<boolean>>();
  readonly #maxTurns: number;
  readonly #isDone: () => boolean;

  constructor(tools: Tool[], maxTurns: number, isDone: () => boolean) {
    this.#allowed = tools;
    this.#maxTurns = maxTurns;
    this.#isDone = isDone;
  }

  get answersInProse(): boolean {
    return this.proseReplies >= MAX_PROSE_REPLIES;
  }

  get #wasCutOff(): boolean {
    return this.finishReason !== "stop" && this.finishReason !== "tool-calls";
  }

  readonly hooks: AgentHooks = {
    beforeModel: ({ request, snapshot }) => {
      if (this.#isDone() || this.answersInProse || this.#brokenReplies >= MAX_BROKEN_REPLIES) return { stop: true };
      if (snapshot.iteration < this.#maxTurns) return undefined;
      this.#allowed = this.#allowed.filter((tool) => !tool.reads);
      const notice = {
        id: "last-turn",
        role: "user" as const,
        createdAt: 0,
        content: [{ type: "text" as const, text: LAST_TURN }],
      };
      return { messages: [...request.messages, notice] };
    },
    afterModel: ({ assistantMessage, finishReason }) => {
      const calls = assistantMessage.content.filter((part) => part.type === "tool-call");
      const ending = this.#allowed.filter((tool) => tool.ends).map(({ name }) => name);
      const others = calls.filter(({ toolName }) => !ending.includes(toolName));
      this.#calls = new Map(others.map(({ toolCallId }) => [toolCallId, Promise.withResolvers<boolean>()]));
      this.finishReason = finishReason;
      this.refusal = undefined;
      this.#lastCall = calls.at(-1)?.toolCallId;
      if (calls.length > 0) this.#brokenReplies = finishReason === "error" ? this.#brokenReplies + 1 : 0;
      // A failed request is not a reply in prose.
      if (!this.#wasCutOff) this.proseReplies = calls.length === 0 ? this.proseReplies + 1 : 0;
      return undefined;
    },
    beforeTool: ({ toolCall: { toolName } }) =>
      this.#allowed.some(({ name }) => name === toolName)
        ? undefined
        : { skip: true, reason: `${toolName} is not available now.` },
    // Unlike afterTool, this also fires for a tool that does not exist.
    onEvent: (event) => {
      if (event.type !== "tool-finished") return;
      const failed = event.message.content.find((part) => part.type === "tool-result" && part.isError);
      if (failed && "output" in failed && this.#calls.has(event.toolCall.toolCallId))
        this.refusal ??= (failed.output as { error?: string }).error;
      this.#calls.get(event.toolCall.toolCallId)?.resolve(!failed);
    },
  };

  /** Waits for the reply's other calls, in whatever order they came, and throws unless the pass may end. */
  async allowEnding(): Promise<void> {
    const succeeded = await Promise.all(this.#calls.values().map(({ promise }) => promise));
    if (succeeded.includes(false))
      throw new Error("Refused: another call in this reply failed. Mend or withdraw that one, then call this again.");
    if (this.#wasCutOff) throw new Error(CUT_OFF);
  }

  /** The SDK closes the brackets of arguments that were cut short, so such a call can lack fields or digits. */
  requireWhole(toolCallId?: string): void {
    if (this.#wasCutOff && toolCallId === this.#lastCall) throw new Error(CUT_OFF);
  }
}
