import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { afterAll } from "@jest/globals";

const servers = [];
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

export const MODEL_KEY = ["dummy", "model", "key", "0123456789"].join("-");

export const call = (name, args = {}) => ({ name, args });
export const submit = (summary = "A small change.") => call("submit_review", { summary });
export const record = (fields) =>
  call("record_finding", {
    severity: "warning",
    category: "bug",
    title: `Wrong value in ${fields.path} at ${fields.line}`,
    message: `Callers get a wrong result from ${fields.quote}.`,
    fix: "Use the right value.",
    ...fields,
  });

/** The judge's candidates, as `{ index, path, line, text }`. */
export function candidatesIn(request) {
  return request.task
    .split(/^(?=## Candidate \d+)/m)
    .map((text) => ({ text, header: /^## Candidate (\d+): (.*):(\d+)/.exec(text) }))
    .filter(({ header }) => header)
    .map(({ text, header }) => ({ index: Number(header[1]), path: header[2], line: Number(header[3]), text }));
}

export const judgeBy = (keeps) => (request) =>
  candidatesIn(request).map((one) =>
    call(keeps(one) ? "keep_finding" : "drop_finding", { index: one.index, reason: "Checked." }),
  );
export const keepAll = judgeBy(() => true);

/** The paths of the files that a finder was given to review. */
export function filesIn(request) {
  return [...request.task.matchAll(/^## File: (.*?)(?: \(.*\))?$/gm)].map(([, path]) => path);
}

const textOf = (content) =>
  Array.isArray(content) ? content.map((part) => part.text ?? "").join("\n") : (content ?? "");

function describe(body, { headers, url }) {
  const tools = (body.tools ?? []).map((tool) => tool.function.name);
  const passes = { submit_review: "finder", keep_finding: "judge", submit_fix: "fix" };
  const textsOf = (role) =>
    body.messages.filter((message) => message.role === role).map(({ content }) => textOf(content));
  return {
    body,
    headers,
    url,
    tools,
    pass: tools.map((name) => passes[name]).find(Boolean) ?? "ask",
    turn: textsOf("assistant").length + 1,
    system: textsOf("system").join("\n"),
    task: textsOf("user")[0],
    toolResults: textsOf("tool"),
    text: body.messages.map(({ content }) => textOf(content)).join("\n"),
  };
}

export const chunk = (delta, finish_reason = null, usage = undefined) =>
  `data: ${JSON.stringify({ id: "reply", created: 0, model: "test", choices: [{ index: 0, delta, finish_reason }], usage })}\n\n`;

/**
 * A loopback Chat Completions endpoint. Each pass has a script `(request, response) => reply`, where a reply is a list
 * of calls, `{ text, calls, finish, usage }`, `{ status, message, headers }`, or nothing if the script answered itself.
 * Tests may replace `model.script.finder` and the others between runs.
 */
export async function startModel(scripts = {}) {
  const script = { finder: () => [submit()], judge: keepAll, ask: () => ({ text: "An answer." }), ...scripts };
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const body = await json(incoming).catch(() => undefined);
    if (!body) return;
    const request = describe(body, incoming);
    const id = requests.push(request);
    const answer = await script[request.pass](request, response);
    if (!answer) return;
    const reply = Array.isArray(answer) ? { calls: answer } : answer;
    if (reply.status) {
      response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
      return response.end(JSON.stringify({ error: { message: reply.message ?? "Refused." } }));
    }
    const tool_calls = reply.calls?.map(({ name, args }, index) => ({
      index,
      id: `call_${id}_${index}`,
      type: "function",
      function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
    }));
    request.usage = reply.usage ?? {
      prompt_tokens: Math.ceil(JSON.stringify([body.messages, body.tools]).length / 4),
      completion_tokens: 50,
    };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(chunk({ role: "assistant", content: reply.text, tool_calls }));
    response.end(
      `${chunk({}, reply.finish ?? (tool_calls?.length ? "tool_calls" : "stop"), request.usage)}data: [DONE]\n\n`,
    );
  });
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return {
    url,
    script,
    requests,
    /** The requests since the last call. */
    take: () => requests.splice(0),
    env: {
      REVIEW_PROVIDER: "openai-compatible",
      REVIEW_BASE_URL: url,
      REVIEW_MODEL: "test",
      REVIEW_API_KEY: MODEL_KEY,
    },
  };
}
