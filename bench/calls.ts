import type { Exchange } from "./proxy.ts";

interface Message {
  role?: string;
  content?: string | { text?: string }[] | null;
  tool_calls?: { function?: { name?: string; arguments?: string } }[];
}

export interface ChatRequest {
  model?: string;
  stream?: boolean;
  tools?: { function: { name: string } }[];
  messages?: Message[];
}

interface ReplyPart {
  choices?: { delta?: Message; message?: Message }[];
  usage?: { prompt_tokens?: number; completion_tokens?: number };
}

export interface Call extends Omit<Exchange, "request"> {
  model?: string;
  /** The request in the order that a provider caches it: the tools, then each message. */
  prompt: string[];
  inputTokens: number;
  outputTokens: number;
}

function parseOrSkip<T>(text: string): T[] {
  try {
    return [JSON.parse(text) ?? {}];
  } catch {
    return [];
  }
}

/** Serves for whole messages and for streamed pieces, where only a tool call's first piece has its name. */
export function textOf({ content, tool_calls }: Message): string {
  const text = Array.isArray(content) ? content.map((part) => part.text ?? "").join("\n") : (content ?? "");
  const calls = (tool_calls ?? []).map(({ function: f }) => (f?.name ? `\n-> ${f.name} ` : "") + (f?.arguments ?? ""));
  return text + calls.join("");
}

export function readCall({ request, ...exchange }: Exchange): Call {
  const [{ model, tools = [], messages = [] } = {}] = parseOrSkip<ChatRequest>(request);
  const prompt = [
    `### tools\n${tools.map((tool) => JSON.stringify(tool)).join("\n")}\n`,
    ...messages.map((message) => `### ${message.role}\n${textOf(message)}\n`),
  ];
  const events = exchange.reply.match(/(?<=^data:)[^\r\n]*/gm) ?? [exchange.reply];
  const parts = events.flatMap((event) => parseOrSkip<ReplyPart>(event));
  const reply = parts.map(({ choices }) => textOf(choices?.[0]?.delta ?? choices?.[0]?.message ?? {})).join("");
  const usage = parts.findLast((part) => part.usage)?.usage;
  return {
    ...exchange,
    model,
    prompt,
    reply: reply || exchange.reply.replace(/^:.*\s*/gm, ""),
    inputTokens: usage?.prompt_tokens || Math.ceil(prompt.join("").length / 4),
    outputTokens: usage?.completion_tokens || Math.ceil(reply.length / 4),
  };
}

export function sharedPrefix(a: ArrayLike<string>, b: ArrayLike<string>): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** Each request shows only the messages that no earlier request began with. */
export function transcript(calls: Call[], startedAt: number): string {
  const seconds = (time: number): string => `${((time - startedAt) / 1000).toFixed(1)} s`;
  const sections = calls.map((call, index) => {
    const shared = calls.slice(0, index).map((earlier) => sharedPrefix(call.prompt, earlier.prompt));
    const repeated = Math.max(0, ...shared);
    return [
      `## Call ${index + 1}: ${seconds(call.start)} to ${seconds(call.end)}, ${call.inputTokens} tokens in\n`,
      ...(repeated
        ? [`(The tools and ${repeated - 1} messages as in call ${shared.lastIndexOf(repeated) + 1}.)\n`]
        : []),
      ...call.prompt.slice(repeated),
      `### reply (HTTP ${call.status ?? "none"})\n${call.reply}\n`,
    ].join("\n");
  });
  return sections.join("\n");
}
