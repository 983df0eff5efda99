import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import { chunk } from "./model-server.ts";

/** What every reply reports, in its wire's own terms. `input` and `output` are the totals. */
export const USED = { input: 1000, cached: 600, written: 100, output: 50, reasoning: 20 };

const sse = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
const fresh = USED.input - USED.cached - USED.written;

/** One message of Amazon's binary event stream. */
function frame(type, payload) {
  const fields = { ":event-type": type, ":content-type": "application/json", ":message-type": "event" };
  const headers = Buffer.concat(
    Object.entries(fields).map(([name, value]) =>
      Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]),
    ),
  );
  const message = Buffer.concat([Buffer.alloc(12), headers, Buffer.from(JSON.stringify(payload)), Buffer.alloc(4)]);
  message.writeUInt32BE(message.length, 0);
  message.writeUInt32BE(headers.length, 4);
  message.writeUInt32BE(crc32(message.subarray(0, 8)), 8);
  message.writeUInt32BE(crc32(message.subarray(0, -4)), message.length - 4);
  return message;
}

/** For each format: how to read a request's tools, output limit and tool results, and how to reply with calls. */
export const WIRES = {
  messages: {
    schemas: ({ tools }) => tools.map(({ name, input_schema }) => [name, input_schema]),
    limit: (body) => body.max_tokens,
    results: ({ messages }) => messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool_result"),
    reply: (calls) =>
      sse([
        {
          type: "message_start",
          message: {
            id: "reply",
            usage: {
              input_tokens: fresh,
              cache_read_input_tokens: USED.cached,
              cache_creation_input_tokens: USED.written,
            },
          },
        },
        ...calls.flatMap(({ id, name, args }, index) => [
          { type: "content_block_start", index, content_block: { type: "tool_use", id, name, input: {} } },
          {
            type: "content_block_delta",
            index,
            delta: { type: "input_json_delta", partial_json: JSON.stringify(args) },
          },
          { type: "content_block_stop", index },
        ]),
        { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: USED.output } },
        { type: "message_stop" },
      ]),
  },
  responses: {
    schemas: ({ tools }) => tools.map(({ name, parameters }) => [name, parameters]),
    limit: (body) => body.max_output_tokens,
    results: ({ input }) => input.filter(({ type }) => type === "function_call_output"),
    reply: (calls) =>
      sse([
        { type: "response.created", response: { id: "reply", created_at: 0, model: "test" } },
        ...calls.flatMap(({ id, name, args }, output_index) => {
          const item = { type: "function_call", id, call_id: id, name, arguments: JSON.stringify(args) };
          return [
            { type: "response.output_item.added", output_index, item: { ...item, arguments: "" } },
            { type: "response.output_item.done", output_index, item: { ...item, status: "completed" } },
          ];
        }),
        {
          type: "response.completed",
          response: {
            usage: {
              input_tokens: USED.input,
              input_tokens_details: { cached_tokens: USED.cached },
              output_tokens: USED.output,
              output_tokens_details: { reasoning_tokens: USED.reasoning },
            },
          },
        },
      ]),
  },
  gemini: {
    schemas: ({ tools }) =>
      tools[0].functionDeclarations.map((tool) => [tool.name, tool.parameters ?? tool.parametersJsonSchema]),
    limit: (body) => body.generationConfig.maxOutputTokens,
    results: ({ contents }) => contents.flatMap(({ parts }) => parts).filter((part) => part.functionResponse),
    reply: (calls) =>
      sse([
        {
          candidates: [
            {
              content: {
                role: "model",
                parts: calls.map(({ name, args }) => ({ functionCall: { name, args }, thoughtSignature: "signed" })),
              },
              finishReason: "STOP",
            },
          ],
          usageMetadata: {
            promptTokenCount: USED.input,
            cachedContentTokenCount: USED.cached,
            candidatesTokenCount: USED.output - USED.reasoning,
            thoughtsTokenCount: USED.reasoning,
          },
        },
      ]),
  },
  chat: {
    schemas: ({ tools }) => tools.map(({ function: { name, parameters } }) => [name, parameters]),
    limit: (body) => body.max_tokens ?? body.max_completion_tokens,
    results: ({ messages }) => messages.filter(({ role }) => role === "tool"),
    reply(calls, moreUsage) {
      const tool_calls = calls.map(({ id, name, args }, index) => ({
        ...{ index, id, type: "function" },
        function: { name, arguments: JSON.stringify(args) },
      }));
      const usage = {
        prompt_tokens: USED.input,
        prompt_tokens_details: { cached_tokens: USED.cached },
        completion_tokens: USED.output,
        completion_tokens_details: { reasoning_tokens: USED.reasoning },
        ...moreUsage,
      };
      return `${chunk({ role: "assistant", tool_calls })}${chunk({}, "tool_calls", usage)}data: [DONE]\n\n`;
    },
  },
  converse: {
    type: "application/vnd.amazon.eventstream",
    schemas: ({ toolConfig }) => toolConfig.tools.map(({ toolSpec }) => [toolSpec.name, toolSpec.inputSchema.json]),
    limit: (body) => body.inferenceConfig.maxTokens,
    results: ({ messages }) => messages.flatMap(({ content }) => content).filter((part) => part.toolResult),
    reply: (calls) =>
      Buffer.concat([
        frame("messageStart", { role: "assistant" }),
        ...calls.flatMap(({ id, name, args }, contentBlockIndex) => [
          frame("contentBlockStart", { contentBlockIndex, start: { toolUse: { toolUseId: id, name } } }),
          frame("contentBlockDelta", { contentBlockIndex, delta: { toolUse: { input: JSON.stringify(args) } } }),
          frame("contentBlockStop", { contentBlockIndex }),
        ]),
        frame("messageStop", { stopReason: "tool_use" }),
        frame("metadata", {
          usage: {
            inputTokens: fresh,
            cacheReadInputTokens: USED.cached,
            cacheWriteInputTokens: USED.written,
            outputTokens: USED.output,
            totalTokens: USED.input + USED.output,
          },
        }),
      ]),
  },
  ollama: {
    type: "application/x-ndjson",
    schemas: (body) => WIRES.chat.schemas(body),
    limit: (body) => body.options?.num_predict,
    results: (body) => WIRES.chat.results(body),
    reply(calls) {
      const line = (message, more) =>
        `${JSON.stringify({ model: "test", created_at: "2027-01-01T00:00:00Z", message: { role: "assistant", content: "", ...message }, ...more })}\n`;
      const tool_calls = calls.map(({ name, args }) => ({ function: { name, arguments: args } }));
      const end = { done: true, done_reason: "stop", prompt_eval_count: USED.input, eval_count: USED.output };
      return line({ tool_calls }, { done: false }) + line({}, end);
    },
  },
};

/** A loopback endpoint of one format, which answers its requests with the lists of calls in `replies`, in order. */
export async function startWire(wire, replies, moreUsage?) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const turn = requests.push({ url: incoming.url, headers: incoming.headers, body: await json(incoming) });
    const calls = replies[turn - 1]?.map((one, index) => ({ ...one, id: `call_${turn}_${index}` }));
    if (!calls) return response.writeHead(400).end("One request too many.");
    response.writeHead(200, { "content-type": wire.type ?? "text/event-stream" }).end(wire.reply(calls, moreUsage));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}
