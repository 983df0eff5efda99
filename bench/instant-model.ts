import { setTimeout as sleep } from "node:timers/promises";
import { type ChatRequest, textOf } from "./calls.ts";
import { listen, type Server } from "./proxy.ts";
import { BASE, git, HEAD } from "./repository.ts";

/** The changed line that the scripted finding points at. */
export interface Anchor {
  path: string;
  line: number;
  side: "LEFT" | "RIGHT";
  quote: string;
}

type Reply = string | Record<string, object>;

const SOURCE_FILES = ["c", "cpp", "cs", "go", "java", "js", "php", "py", "rb", "rs", "ts", "tsx"].map((e) => `*.${e}`);
const MESSAGE = "A scripted finding that only serves to time the reviewer.";

/** The first changed line of source that is long enough to quote; an added one if there is any. */
export async function findAnchor(repository: string): Promise<Anchor | undefined> {
  const diff = await git(repository, ["diff-tree", "-r", "-U0", BASE, HEAD, "--", ...SOURCE_FILES]);
  const anchors: Anchor[] = [];
  let [path, left, right] = ["", 0, 0];
  for (const line of diff.split("\n")) {
    const hunk = line.match(/^@@ -(\d+)\S* \+(\d+)/);
    const quote = line.slice(1).trim();
    if (/^(--- a\/|\+\+\+ b\/|--- \/dev|\+\+\+ \/dev)/.test(line))
      path = line.match(/^\S+ [ab]\/([^\t]*)/)?.[1] ?? path;
    else if (hunk) [left, right] = [Number(hunk[1]), Number(hunk[2])];
    else if (line.startsWith("+")) anchors.push({ path, line: right++, side: "RIGHT", quote });
    else if (line.startsWith("-")) anchors.push({ path, line: left++, side: "LEFT", quote });
  }
  const quotable = anchors.filter(({ quote }) => quote.length >= 12 && quote.length <= 120);
  return quotable.find(({ side }) => side === "RIGHT") ?? quotable[0];
}

/** The shortest review that each reviewer allows: see the diff, record one finding, have the judge keep it. */
function script({ tools = [], messages = [] }: ChatRequest, anchor?: Anchor): Reply {
  const has = (name: string): boolean => tools.some((tool) => tool.function.name === name);
  const turn = messages.filter(({ role }) => role === "assistant").length;
  const prompt = messages.map(textOf).join("\n");
  const finding = { ...anchor, severity: "warning", category: "bug", message: MESSAGE };
  const keep = { keep_finding: { index: turn, reason: MESSAGE } };

  if (has("drop_finding")) return keep;
  if (has("submit_review")) {
    const shown = anchor && turn === 0 && prompt.includes(anchor.path) && prompt.includes(anchor.quote);
    const record = { record_finding: { ...finding, title: "Scripted finding", fix: "Nothing needs to change." } };
    return { ...(shown && record), submit_review: { summary: "A scripted review." } };
  }
  if (has("run_commands")) {
    const review: Reply[] = [
      { run_commands: { commands: [`git diff ${BASE}...${HEAD}`] } },
      { record_finding: finding },
    ];
    return (prompt.includes("The findings to vet") ? [keep] : review)[turn] ?? "Done.";
  }
  const issue = {
    relevant_file: anchor?.path,
    issue_header: "Scripted finding",
    issue_content: MESSAGE,
    start_line: anchor?.line,
    end_line: anchor?.line,
  };
  return `review:\n  key_issues_to_review:\n    - ${JSON.stringify(issue)}\n  security_concerns: "No"\n`;
}

/** An OpenAI-compatible endpoint that answers from a script. It reviews nothing: it is for timing only. */
export function startInstantModel(anchor?: Anchor, delayMs = 0): Promise<Server> {
  return listen(async (body, _request, response) => {
    const request: ChatRequest = JSON.parse(body.toString());
    const reply = script(request, anchor);
    const toolCalls = Object.entries(typeof reply === "string" ? {} : reply).map(([name, input], index) => ({
      index,
      id: `call_${request.messages?.length}_${index}`,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    }));
    const message = { role: "assistant", ...(toolCalls.length > 0 ? { tool_calls: toolCalls } : { content: reply }) };
    const choice = { index: 0, finish_reason: toolCalls.length > 0 ? "tool_calls" : "stop" };
    const completion = JSON.stringify({
      id: "instant",
      created: 0,
      model: request.model,
      choices: [{ ...choice, [request.stream ? "delta" : "message"]: message }],
    });
    if (delayMs > 0) await sleep(delayMs);
    response.writeHead(200, { "content-type": request.stream ? "text/event-stream" : "application/json" });
    response.end(request.stream ? `data: ${completion}\n\ndata: [DONE]\n\n` : completion);
  });
}
