import { call, chunk, submit } from "./model-server.ts";

const begin = (response) => response.writeHead(200, { "content-type": "text/event-stream" });
const breakAfter = (text) => (_, response) => void begin(response).write(text, () => response.destroy());
const endWith = (text) => (_, response) => void begin(response).end(text);
const refuse = (status, message, headers?) => () => ({ status, message, headers });
const mainTool = ({ pass }) => (pass === "judge" ? "drop_finding" : "record_finding");
const HALF_ARGUMENTS = '{"index": 0, "reason": "It is gua';
const halfCall = (request) =>
  chunk({ tool_calls: [{ index: 0, id: "half", function: { name: mainTool(request), arguments: HALF_ARGUMENTS } }] });

/** Quotes a workflow expression, and holds JSON with a lone brace and a fence inside a string. */
export const PROSE =
  "About $" + '{{ x }}:\n```json\n{"findings": [{"title": "Unparsed prose", "message": "a lone { and ```js"}]}\n```';

/**
 * Ways for a model to fail, as scripts for `startModel`, each with the `cause` that a message must name.
 * `hangs` never ends by itself.
 */
export const MODEL_FAULTS = {
  "401": { reply: refuse(401, "Incorrect key."), cause: /refused the API key \(HTTP 401.*Incorrect key/ },
  "402": { reply: refuse(402, "No credit."), cause: /wants payment/ },
  "404": { reply: refuse(404, "No such model."), cause: /does not know the model test .*Check "model"/ },
  "429 with Retry-After": {
    reply: refuse(429, "Too many requests for this API key.", { "retry-after": "1" }),
    cause: /rate limit or quota.*HTTP 429/,
  },
  "429": { reply: refuse(429, "Slow down."), cause: /rate limit or quota.*HTTP 429/ },
  "503": { reply: refuse(503, "Overloaded."), cause: /kept failing \(HTTP 503.*Overloaded/ },
  "a socket dropped before the reply": {
    reply: (_, response) => void response.destroy(),
    cause: /could not be reached, or hung up/,
  },
  "a socket dropped after the headers": { reply: breakAfter(": hello\n\n"), cause: /broke off/ },
  "a socket dropped after some text": { reply: breakAfter(chunk({ content: "Let me" })), cause: /broke off/ },
  "a socket dropped inside a call": {
    reply: (request, response) => breakAfter(halfCall(request))(request, response),
    cause: /broke off/,
  },
  "a stream that ends inside a call": {
    reply: (request, response) => endWith(halfCall(request))(request, response),
    cause: /broke off/,
  },
  "an error inside a 200": {
    reply: endWith(`data: ${JSON.stringify({ error: { message: "The upstream said no." } })}\n\n`),
    cause: /held an error \(.*The upstream said no/,
  },
  "a web page inside a 200": {
    reply: (_, response) => void response.writeHead(200, { "content-type": "text/html" }).end("<p>Sign in</p>"),
    cause: /did not answer with a model's stream.*text\/html.*"base-url"/,
  },
  "an empty reply": { reply: () => ({ text: "" }), cause: /was empty/ },
  silence: { reply: () => {}, cause: /waiting for the model/, hangs: true },
  "keep-alives": {
    reply(_, response) {
      begin(response).write(chunk({ content: "Let me" }));
      const timer = setInterval(() => response.write(": keep-alive\n\n"), 100);
      response.on("close", () => clearInterval(timer));
    },
    cause: /waiting for the model/,
    hangs: true,
  },
  "context overflow": {
    reply: refuse(400, "This model's maximum context length is 30000 tokens."),
    cause: /does not fit the context window/,
  },
  "a call cut off by the limit": {
    reply: (request) => ({ calls: [call(mainTool(request), HALF_ARGUMENTS)], finish: "length" }),
    cause: /cut off by the output limit/,
  },
  "nothing but the limit": { reply: () => ({ text: "", finish: "length" }), cause: /cut off by the output limit/ },
  "a content filter": { reply: () => ({ text: "", finish: "content_filter" }), cause: /content filter/ },
  prose: { reply: () => ({ text: PROSE }), cause: /answered in prose/ },
  "invalid arguments": {
    reply: (request) => [call(mainTool(request), { index: "first" }), ...(request.pass === "judge" ? [] : [submit()])],
    cause: /used all 8 turns.*last call was refused.*Invalid arguments/s,
  },
  "an endless loop": { reply: () => [call("search_code", { pattern: "absent" })], cause: /used all 8 turns/ },
};
