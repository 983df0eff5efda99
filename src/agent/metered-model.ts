import type { Budget, ModelProfile, Used } from "./budget.ts";
import type { Gateway } from "./gateway.ts";
import type { AgentModel } from "./sdk.ts";

type Request = Parameters<AgentModel["stream"]>[0];
type Events = Awaited<ReturnType<AgentModel["stream"]>>;
type Event = Events extends AsyncIterable<infer One> ? One : never;

export interface Meter {
  gateway: Gateway;
  budget: Budget;
  send: typeof fetch;
  profile: ModelProfile;
  isJudge: boolean;
  onCharge(used: Used, charge: number): void;
}

// Code runs at three to four bytes a token. Reserving for two leaves room for denser text.
const RESERVED_BYTES_PER_TOKEN = 2;
const USUAL_BYTES_PER_TOKEN = 4;

function writtenIn(event: Event): number {
  if (event.type === "tool-call-delta") return (event.inputText ?? JSON.stringify(event.input ?? "")).length;
  return "text" in event ? event.text.length : 0;
}

/**
 * The SDK reports one usage for all the tries of a call. It is the sum of those that ended, and leaves out those that
 * broke off, which are billed all the same. So unless there was one try and it was reported, the estimate is a floor.
 */
function usedBy(estimate: Used, reported?: Omit<Used, "calls">): Used | undefined {
  const { calls, input, output } = estimate;
  if (calls === 0) return undefined;
  if (!reported?.input) return estimate;
  if (calls === 1) return { ...reported, calls };
  return { ...reported, calls, input: Math.max(reported.input, input), output: Math.max(reported.output, output) };
}

/** One conversation's model. Every request, the SDK's own retries included, is reserved before it is sent. */
export class MeteredModel implements AgentModel {
  /** The last HTTP answer, which the SDK's errors do not keep. */
  answer: { status: number; contentType: string | null } | undefined;
  /** What the last reply ended in. The SDK forgets it if that reply also held a tool call. */
  lastError: string | undefined;
  hitCap = false;
  /** The last call has been sent and has not ended by itself. */
  isWaiting = false;
  readonly #meter: Meter;
  #previous = { bytes: 0, tokens: 0 };

  constructor(meter: Meter) {
    this.#meter = meter;
  }

  async *stream(request: Request): Events {
    const { gateway, budget, profile, isJudge, send, onCharge } = this.#meter;
    const bytes = Buffer.byteLength(
      JSON.stringify([request.systemPrompt, request.tools, request.messages.map(({ content }) => content)]),
    );
    const grown = this.#previous.tokens + (bytes - this.#previous.bytes) / RESERVED_BYTES_PER_TOKEN;
    const input = Math.ceil(Math.max(bytes / RESERVED_BYTES_PER_TOKEN, grown));
    const reservation = await budget.reserve(profile, { input, output: profile.maxOutput }, isJudge);
    if (!reservation) throw this.#refuse();
    const tries = { reserved: 1, accepted: 0 };
    let reported: Omit<Used, "calls"> | undefined;
    let written = 0;

    const meteredSend: typeof fetch = async (url, init) => {
      // Cloud credentials are fetched through this function too.
      if (typeof init?.body !== "string" || !init.body.includes(request.tools[0]?.name ?? "")) return send(url, init);
      if (tries.accepted === tries.reserved) {
        if (!(await reservation.repeat())) throw this.#refuse();
        tries.reserved++;
      }
      [this.answer, this.isWaiting] = [undefined, true];
      const response = await send(url, init);
      this.answer = { status: response.status, contentType: response.headers.get("content-type") };
      if (response.ok) tries.accepted++;
      return response;
    };

    try {
      for await (const event of await gateway.model(profile, reservation.outputTokens, meteredSend).stream(request)) {
        if (event.type === "usage") {
          const { inputTokens = 0, outputTokens = 0, reasoningTokenCount = 0, ...more } = event.usage;
          reported = {
            input: inputTokens,
            output: outputTokens + reasoningTokenCount,
            cacheRead: more.cacheReadTokens,
            cacheWrite: more.cacheWriteTokens,
            billed: gateway.statesBill ? more.totalCost : undefined,
          };
          if (tries.accepted === 1) this.#previous = { bytes, tokens: inputTokens };
        }
        if (event.type === "finish" && !request.signal?.aborted)
          [this.lastError, this.isWaiting] = [event.error, false];
        written += writtenIn(event);
        yield event;
      }
    } finally {
      const estimate = {
        calls: tries.accepted,
        input: tries.accepted * Math.ceil(bytes / USUAL_BYTES_PER_TOKEN),
        output: Math.min(reservation.outputTokens, Math.ceil(written / USUAL_BYTES_PER_TOKEN)),
      };
      const used = usedBy(estimate, reported);
      const charge = reservation.settle(used);
      if (used) onCharge(used, charge);
    }
  }

  #refuse(): Error {
    this.hitCap = true;
    return new Error("The cost cap was reached.");
  }
}
