import * as z from "zod";
import type { PassName } from "../config/rules.ts";
import type { Settings } from "../config/settings.ts";
import type { Problem, Usage } from "../report/report.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { messageOf } from "../support/errors.ts";
import { Budget } from "./budget.ts";
import { isTooLong } from "./failure.ts";
import { type Gateway, openGateway, type Role } from "./gateway.ts";
import { Guard } from "./guard.ts";
import { MeteredModel } from "./metered-model.ts";
import { outputLimitMender } from "./output-limit.ts";
import type { Provider } from "./provider.ts";
import { Agent, type AgentTool } from "./sdk.ts";
import { explainStop } from "./stop.ts";
import type { Tool } from "./tool.ts";

export interface Pass {
  pass: PassName;
  role?: Role;
  system: string;
  task: string;
  tools: Tool[];
  /** For a pass with no ending tool: what is still owed, or undefined once it is done. Without either, a text reply ends it. */
  owed?: () => string | undefined;
}

export interface PassResult {
  text: string;
  failure?: Problem;
  /** The request did not fit the model's window, so a smaller one may work. */
  overflowed?: boolean;
}

export type JournalEntry = { pass: PassName; conversation: number } & (
  | {
      type: "call";
      model: string;
      inputTokens: number;
      cachedTokens: number;
      outputTokens: number;
      cost: number | null;
    }
  | { type: "tool"; tool: string; input: unknown; error?: unknown; milliseconds: number }
  | { type: "end"; failure?: string }
);

export interface SessionOptions {
  settings: Settings;
  secrets: Secrets;
  signal: AbortSignal;
  onEntry?: (entry: JournalEntry, usage: Usage) => void;
}

/** Without the noise that zod adds, which would be paid for in every request. */
function jsonSchemaOf(schema: z.ZodType): Record<string, unknown> {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    override: ({ jsonSchema }) => {
      for (const key of ["additionalProperties", "minimum", "maximum", "minLength"]) delete jsonSchema[key];
    },
  });
  return rest;
}

/** One run's use of the model: its passes share a provider, a budget and a journal. */
export class Session {
  readonly gateway: Gateway;
  readonly budget: Budget;
  readonly journal: JournalEntry[] = [];
  readonly #options: SessionOptions;
  readonly #send = outputLimitMender();
  #conversations = 0;

  static async open(provider: Provider, options: SessionOptions): Promise<Session> {
    return new Session(await openGateway(provider, options.settings), options);
  }

  private constructor(gateway: Gateway, options: SessionOptions) {
    this.gateway = gateway;
    this.budget = new Budget(gateway.profiles, options.settings.maxCost, options.settings.shard?.total);
    this.#options = options;
    options.secrets.add(gateway.provider.apiKey);
  }

  usage(): Usage {
    return this.budget.usage();
  }

  /** Never throws: a pass that did not finish has a `failure`. */
  async run(pass: Pass): Promise<PassResult> {
    const { settings, secrets, signal } = this.#options;
    const { gateway, budget } = this;
    const role = pass.role ?? "main";
    const profile = gateway.profiles[role];
    const origin = { pass: pass.pass, conversation: ++this.#conversations };
    const ending = pass.tools.find((tool) => tool.ends);
    const owed =
      pass.owed ??
      (ending &&
        (() => `Nothing that you wrote as text was recorded. Send it with the tools, then call ${ending.name}.`));
    const isDone = (): boolean => pass.owed !== undefined && pass.owed() === undefined;
    const guard = new Guard(pass.tools, settings.maxTurns, isDone);
    const model = new MeteredModel({
      gateway,
      budget,
      profile,
      send: this.#send,
      isJudge: role === "judge",
      onCharge: ({ input, output, cacheRead = 0 }, charge) =>
        this.#record({
          ...origin,
          type: "call",
          model: profile.id,
          inputTokens: input,
          cachedTokens: cacheRead,
          outputTokens: output,
          cost: budget.isPriced ? charge : null,
        }),
    });
    const agent = new Agent({
      model,
      systemPrompt: await secrets.clean(pass.system),
      tools: pass.tools.map((tool) => this.#adapt(tool, guard, pass)),
      maxIterations: settings.maxTurns,
      toolExecution: "parallel",
      completionPolicy: { completionGuard: owed },
      hooks: {
        ...guard.hooks,
        // The SDK ignores an abort that comes before its run has begun.
        beforeRun: () => ({ stop: signal.aborted }),
        afterTool: ({ toolCall, input, result, durationMs }) =>
          void this.#record({
            ...origin,
            type: "tool",
            tool: toolCall.toolName,
            input,
            error: result.isError ? result.output : undefined,
            milliseconds: durationMs,
          }),
      },
    });

    const abort = (): void => agent.abort(signal.reason);
    signal.addEventListener("abort", abort);
    const result = await agent.run(secrets.mask(pass.task));
    signal.removeEventListener("abort", abort);
    const overflowed =
      agent.snapshot().lastErrorClass === "context_window_exceeded" || isTooLong(model.answer?.status, model.lastError);

    const stop = { pass: pass.pass, role, model, guard, message: messageOf(result.error ?? result.status), overflowed };
    const isFinished = result.status === "completed" || isDone();
    const failure = isFinished ? undefined : explainStop(stop, { ...this.#options, gateway, budget });
    this.#record({ ...origin, type: "end", failure: failure?.message });
    return { text: await secrets.clean(result.outputText), failure, overflowed: failure && overflowed };
  }

  #adapt(tool: Tool, guard: Guard, pass: Pass): AgentTool {
    const { secrets } = this.#options;
    return {
      name: tool.name,
      description: tool.description,
      inputSchema: jsonSchemaOf(tool.schema),
      lifecycle: { completesRun: tool.ends },
      async execute(given, { toolCallId }) {
        // What is owed is asked for again. Anything else, such as a finding, is better kept as it came.
        if (pass.owed) guard.requireWhole(toolCallId);
        // Many models send null for an optional field that they mean to leave out.
        const text = JSON.stringify(given ?? {}, (_key, value) => value ?? undefined);
        await secrets.scan(text, "");
        const input = tool.schema.safeParse(secrets.maskAll(JSON.parse(text)));
        if (!input.success) throw new Error(`Invalid arguments. ${z.prettifyError(input.error)}`);
        if (tool.ends) await guard.allowEnding();
        return secrets.mask(await tool.run(input.data as never));
      },
    };
  }

  #record(given: JournalEntry): void {
    const entry = this.#options.secrets.maskAll(given);
    this.journal.push(entry);
    this.#options.onEntry?.(entry, this.usage());
  }
}
