import type { Budget, ModelProfile, Reservation, Tokens } from "./budget.ts";
import type { Gateway } from "./gateway.ts";
import type { AgentModel } from "./sdk.ts";

type Request = Parameters<AgentModel["stream"]>[0];
type Events = Awaited<ReturnType<AgentModel["stream"]>>;

export interface Meter {
  gateway: Gateway;
  budget: Budget;
  send: typeof fetch;
  profile: ModelProfile;
  isJudge: boolean;
  onCharge(used: Tokens, charge: number): void;
}

// Code runs at three to four bytes a token. Reserving for two leaves room for denser text.
const RESERVED_BYTES_PER_TOKEN = 2;
const USUAL_BYTES_PER_TOKEN = 4;

/** One conversation's model. Every request, the SDK's own retries included, is reserved before it is sent. */
export class MeteredModel implements AgentModel {
  /** The last HTTP status, which the SDK's errors do not keep. */
  status: number | undefined;
  hitCap = false;
  readonly #meter: Meter;
  #previous = { bytes: 0, tokens: 0 };

  constructor(meter: Meter) {
    this.#meter = meter;
  }

  async *stream(request: Request): Events {
    const { gateway, profile, send, onCharge } = this.#meter;
    const bytes = Buffer.byteLength(
      JSON.stringify([request.systemPrompt, request.tools, request.messages.map(({ content }) => content)]),
    );
    const grown = this.#previous.tokens + (bytes - this.#previous.bytes) / RESERVED_BYTES_PER_TOKEN;
    const input = Math.ceil(Math.max(bytes / RESERVED_BYTES_PER_TOKEN, grown));
    let reservation = await this.#reserve({ input, output: profile.maxOutput });
    const { outputTokens } = reservation;
    let accepted = false;
    let reported: Tokens | undefined;
    let written = 0;

    const settle = (): void => {
      // A reply that broke off or reports no usage is billed all the same, so it is charged at an estimate.
      const estimate = {
        input: Math.ceil(bytes / USUAL_BYTES_PER_TOKEN),
        output: Math.min(outputTokens, Math.ceil(written / USUAL_BYTES_PER_TOKEN)),
      };
      const used = reported?.input ? reported : accepted ? estimate : undefined;
      const charge = reservation.settle(used);
      if (used) onCharge(used, charge);
      [accepted, reported, written] = [false, undefined, 0];
    };
    const meteredSend: typeof fetch = async (url, init) => {
      // Cloud credentials are fetched through this function too, and those requests are small.
      if (typeof init?.body !== "string" || init.body.length < bytes / 2) return send(url, init);
      if (accepted) {
        settle();
        reservation = await this.#reserve({ input, output: outputTokens }, outputTokens);
      }
      this.status = undefined;
      const response = await send(url, init);
      [this.status, accepted] = [response.status, response.ok];
      return response;
    };

    try {
      for await (const event of await gateway.model(profile, outputTokens, meteredSend).stream(request)) {
        if (event.type === "usage") {
          const {
            inputTokens = 0,
            outputTokens = 0,
            reasoningTokenCount = 0,
            cacheReadTokens,
            cacheWriteTokens,
          } = event.usage;
          reported = {
            input: inputTokens,
            output: outputTokens + reasoningTokenCount,
            cacheRead: cacheReadTokens,
            cacheWrite: cacheWriteTokens,
          };
          this.#previous = { bytes, tokens: reported.input };
        } else if ("text" in event) written += event.text.length;
        else if (event.type === "tool-call-delta")
          written += (event.inputText ?? JSON.stringify(event.input ?? "")).length;
        yield event;
      }
    } finally {
      settle();
    }
  }

  async #reserve(most: Tokens, leastOutput?: number): Promise<Reservation> {
    const { budget, profile, isJudge } = this.#meter;
    const reservation = await budget.reserve(profile, most, isJudge, leastOutput);
    if (reservation) return reservation;
    this.hitCap = true;
    throw new Error("The cost cap was reached.");
  }
}
