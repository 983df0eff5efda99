import { beforeAll, describe, expect, test } from "@jest/globals";
import pLimit from "p-limit";
import { resolveSettings } from "../src/config/resolve.ts";
import { Outliner } from "../src/context/outliner.ts";
import { exitCodeOf } from "../src/report/verdict.ts";
import { review } from "../src/review/review.ts";
import { Secrets } from "../src/secrets/secrets.ts";
import { scopeOf } from "./support/change.ts";
import { MODEL_FAULTS, PROSE } from "./support/model-faults.ts";
import { call, candidatesIn, filesIn, keepAll, MODEL_KEY, record, startModel, submit } from "./support/model-server.ts";
import { createChange, numberedFile } from "./support/repo.ts";
import { reviewJson } from "./support/run.ts";

// Tree-sitter has one instance to a process, which reviews that start together would each try to create.
await new Outliner().parse("a.js", []);

const flawOf = (path) => `const total = wrong("${path}");`;
const recordIn = (path) => record({ path, line: 1, quote: flawOf(path) });
const findAll = (request) => [...filesIn(request).map(recordIn), submit()];
const filler = (name, lines) =>
  Array.from({ length: lines }, (_, i) => `${name} entry ${i} ${"is long enough ".repeat(12)}\n`).join("");
const smallChange = (more = {}) =>
  createChange({ "a.js": numberedFile(5) }, { "a.js": numberedFile(5, { 1: flawOf("a.js") }), ...more });
const pathsWith = ({ files }, status) => files.filter((file) => file.status === status).map(({ path }) => path);
const messagesOf = ({ problems }) => problems.map(({ message }) => message).join("\n");

function reviewInProcess(repo, model, { signal = new AbortController().signal, ...more } = {}) {
  // Both ends share this busy process, so the server's timer could close an idle socket just as it is used again.
  for (const [pass, script] of Object.entries(model.script))
    model.script[pass] = (request, response) => {
      response.socket.server.keepAliveTimeout = 0;
      return script(request, response);
    };
  const settings = resolveSettings({}, {}, model.env);
  return review({ scope: scopeOf(repo), settings, secrets: new Secrets(), signal, ...more });
}

// All cases run at once, before the first test, so that the SDK's waits between retries overlap.
const cases = [];
let outcomes = [];
beforeAll(async () => {
  outcomes = await Promise.allSettled(cases.map((run) => run()));
}, 300_000);

function testAtOnce(name, run) {
  const index = cases.push(run) - 1;
  test(name, () => {
    if (outcomes[index].status === "rejected") throw outcomes[index].reason;
  });
}

const testTogether = (named) => () => {
  for (const [name, run] of Object.entries(named)) testAtOnce(name, run);
};

const [small, large] = [
  smallChange(),
  // No two of these fit in one partition.
  createChange(
    { "README.md": "" },
    Object.fromEntries(["a.cfg", "b.cfg", "c.cfg"].map((path) => [path, `${flawOf(path)}\n${filler(path, 420)}`])),
  ),
];

/** A review under a fault, and the next one without. A hang is ended once `others` partitions are done. */
async function faultyThenSound(repo, fault, scriptsWith, others = 0) {
  const [controller, hit, rest] = [new AbortController(), Promise.withResolvers(), Promise.withResolvers()];
  let done = 0;
  if (others === 0) rest.resolve();
  if (fault.hangs) Promise.all([hit.promise, rest.promise]).then(() => controller.abort(new Error("Time is up.")));
  const model = await startModel(scriptsWith((request, response) => hit.resolve() ?? fault.reply(request, response)));
  const onProgress = ({ state, partitions }) => {
    // With other partitions than expected, a hang would be waited for in vain.
    if (partitions && partitions !== others + 1) controller.abort(new Error(`There are ${partitions} partitions.`));
    if (["done", "failed"].includes(state) && ++done === others) rest.resolve();
  };
  const { report, memory } = await reviewInProcess(repo, model, { signal: controller.signal, onProgress });

  expect(messagesOf(report)).toMatch(fault.cause);
  expect([report.verdict, exitCodeOf(report), memory.head]).toEqual(["incomplete", 2, undefined]);
  expect(JSON.stringify(report)).not.toMatch(new RegExp(`Unparsed prose|${MODEL_KEY}`));
  const faulty = model.take();
  Object.assign(model.script, { finder: findAll, judge: keepAll });
  const next = await reviewInProcess(repo, model, { memory });
  expect(next.report).toMatchObject({ problems: [], verdict: "needs_attention" });
  return { report, faulty, next: next.report, redone: model.take().flatMap(filesIn) };
}

const inTurns =
  (...replies) =>
  (request, response) => {
    const reply = replies.length > 1 ? replies.shift() : replies[0];
    return typeof reply === "function" ? reply(request, response) : reply;
  };

describe("through the command line", () => {
  const fewAtATime = pLimit(3);
  async function run(scripts, args = [], repo = smallChange(), env = {}) {
    const model = await startModel({ finder: findAll, ...scripts });
    const result = await fewAtATime(() => reviewJson(args, { cwd: repo.dir, env: { ...model.env, ...env } }));
    return { ...result, requests: model.requests, messages: messagesOf(result.report) };
  }
  const upTo30k = (request) =>
    request.text.length > 4 * 30_000
      ? MODEL_FAULTS["context overflow"].reply()
      : [
          ...filesIn(request)
            .filter((path) => path === "a.js")
            .map(recordIn),
          submit(),
        ];

  testAtOnce("a large lock file is not sent", async () => {
    const { report, requests } = await run(
      { finder: upTo30k },
      [],
      smallChange({ "yarn.lock": filler("locked", 3000) }),
    );
    expect([report.verdict, pathsWith(report, "skipped"), requests.length]).toEqual([
      "needs_attention",
      ["yarn.lock"],
      2,
    ]);
    expect(requests[0].text).not.toContain("locked entry");
  });

  testAtOnce("a source file too large for the endpoint is read in parts, every line of it", async () => {
    const { report, requests } = await run({ finder: upTo30k }, [], smallChange({ "big.js": filler("// big", 3000) }));
    expect(report).toMatchObject({ problems: [], findings: [{ path: "a.js" }] });
    const read = requests.filter(({ usage }) => usage).flatMap(({ task }) => task.match(/^\+\d+\|\/\/ big/gm) ?? []);
    expect([pathsWith(report, "reviewed"), new Set(read).size]).toEqual([["a.js", "big.js"], 3000]);
  });

  testAtOnce("a model that reads for ever at a high price is stopped by the cap", async () => {
    const usage = { prompt_tokens: 150_000, completion_tokens: 500 };
    const finder = ({ turn }) => ({
      calls: [turn === 1 ? recordIn("a.js") : call("read_file", { path: "a.js" })],
      usage,
    });
    const { code, report, messages } = await run({ finder }, ["--price", "2,10", "--max-turns", "100"]);
    expect([code, report.verdict, report.findings.length]).toEqual([0, "incomplete", 1]);
    expect(messages).toContain("cost cap of $2");
    expect(report.usage.cost).toBeGreaterThan(1);
    expect(report.usage.cost).toBeLessThanOrEqual(2);
  });

  testAtOnce("findings given as text are asked for again, and the text is never shown", async () => {
    const { report, requests, stdout } = await run({ finder: inTurns({ text: PROSE }, findAll) });
    expect(requests[1].text).toContain("Nothing that you wrote as text was recorded");
    expect([report.verdict, stdout.includes("Unparsed prose")]).toEqual(["needs_attention", false]);
  });

  for (const [name, most] of [
    ["a call cut off by the limit", 8],
    ["nothing but the limit", 8],
    ["401", 1],
    ["an error inside a 200", 4],
    ["429 with Retry-After", 4],
  ])
    testAtOnce(`${name} is a failure with its cause, after at most ${most} requests`, async () => {
      const { code, report, messages, requests } = await run({ finder: MODEL_FAULTS[name].reply });
      expect([code, report.verdict, report.problems.length]).toEqual([2, "incomplete", 1]);
      expect(messages).toMatch(MODEL_FAULTS[name].cause);
      expect(requests.length).toBeLessThanOrEqual(most);
    });

  testAtOnce("a judge's model that does not exist is named, and no other is tried", async () => {
    const { code, report, messages, requests } = await run({ judge: MODEL_FAULTS["404"].reply }, [
      "--judge-model",
      "gone",
    ]);
    expect(messages).toMatch(/^The judge did not finish.*the model gone.*"judge-model"/);
    expect([code, report.findings[0].unverified, requests.map(({ body }) => body.model)]).toEqual([
      2,
      true,
      ["test", "gone"],
    ]);
  });

  testAtOnce("a rate limit that passes is waited out", async () => {
    const limited = MODEL_FAULTS["429 with Retry-After"].reply;
    const { code, report, requests } = await run({ finder: inTurns(limited, limited, findAll) });
    expect([code, report.verdict, requests.length, report.usage.calls]).toEqual([0, "needs_attention", 4, 2]);
  });

  testAtOnce("an endpoint that goes silent is ended by the timeout", async () => {
    const { code, report, messages } = await run({ finder: MODEL_FAULTS["keep-alives"].reply }, ["--timeout", "12"]);
    expect([code, report.verdict]).toEqual([2, "incomplete"]);
    expect(messages).toContain("The timeout of 12 seconds");
  });

  testAtOnce("a deployment that refuses max_tokens and temperature gets neither", async () => {
    const message =
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
    const picky = (script) => (request) =>
      "max_tokens" in request.body || "temperature" in request.body ? { status: 400, message } : script(request);
    const env = { REVIEW_PROVIDER: "azure", REVIEW_MODEL: "our-deployment" };
    const { report, requests } = await run({ finder: picky(findAll), judge: picky(keepAll) }, [], smallChange(), env);
    expect(report.verdict).toBe("needs_attention");
    expect(requests.map(({ body }) => body.max_completion_tokens)).toEqual([undefined, 16_000, 16_000]);
  });
});

const forEachFault = (run) =>
  testTogether(Object.fromEntries(Object.entries(MODEL_FAULTS).map(([name, fault]) => [name, () => run(fault)])));

describe(
  "in the finder, a finding recorded before the fault is kept",
  forEachFault(async (fault) => {
    const { report, faulty, next, redone } = await faultyThenSound(small, fault, (fail) => ({
      finder: (request, response) => (request.turn === 1 ? [recordIn("a.js")] : fail(request, response)),
    }));
    expect(report.findings.map(({ path, unverified }) => [path, !!unverified])).toEqual([["a.js", !!fault.hangs]]);
    expect([pathsWith(report, "unreviewed"), redone, next.findings.length]).toEqual([["a.js"], ["a.js"], 1]);
    expect(faulty.length).toBeLessThanOrEqual(20);
  }),
);

describe(
  "in the judge, nothing is dropped and nothing counts as verified",
  forEachFault(async (fault) => {
    const { report, next } = await faultyThenSound(small, fault, (judge) => ({ finder: findAll, judge }));
    expect(report.findings).toMatchObject([{ path: "a.js", unverified: true }]);
    if (!fault.hangs) expect(messagesOf(report)).toMatch(/^The judge did not finish/);
    expect(next.findings.map(({ unverified, repeated }) => unverified || repeated)).toEqual([undefined]);
  }),
);

describe(
  "in one partition of three, the others are kept and only it is redone",
  forEachFault(async (fault) => {
    const scriptsWith = (fail) => ({
      finder: (request, response) => (filesIn(request).includes("b.cfg") ? fail : findAll)(request, response),
    });
    const { report, next, redone } = await faultyThenSound(large, fault, scriptsWith, 2);
    expect(report.findings.map(({ path, unverified }) => unverified ?? path)).toEqual(["a.cfg", "c.cfg"]);
    expect([pathsWith(report, "unreviewed"), redone]).toEqual([["b.cfg"], ["b.cfg"]]);
    expect([pathsWith(next, "unchanged"), next.findings.length]).toEqual([["a.cfg", "c.cfg"], 3]);
  }),
);

describe(
  "recovering",
  testTogether({
    async "the SDK's retries of an empty reply are charged once each"() {
      const usage = { prompt_tokens: 3000, completion_tokens: 100 };
      const model = await startModel({
        finder: inTurns({ text: "", usage }, { text: "", usage }, { calls: [submit()], usage }),
      });
      const { report } = await reviewInProcess(small, model);
      expect(report).toMatchObject({ verdict: "clean", usage: { calls: 3, inputTokens: 9000, outputTokens: 300 } });
    },
    async "a reply that broke off is charged at an estimate, and a refusal is free"() {
      const faults = ["429 with Retry-After", "a socket dropped after the headers"].map(
        (name) => MODEL_FAULTS[name].reply,
      );
      const model = await startModel({ finder: inTurns(...faults, [submit()]) });
      const { report } = await reviewInProcess(small, model);
      expect([report.verdict, report.usage.calls]).toEqual(["clean", 2]);
      expect(report.usage.inputTokens / model.requests[2].usage.prompt_tokens).toBeCloseTo(2, 0);
    },
    async "a cut-off judge keeps its whole verdicts, and is asked again for the last"() {
      const repo = smallChange({ "b.js": `${flawOf("b.js")}\n` });
      // This one could be mended into a verdict, but has lost the severity that was to follow.
      const cut = call("keep_finding", '{"index": 1, "reason": "Worse than stated."');
      const model = await startModel({
        finder: findAll,
        judge: inTurns({ calls: [call("drop_finding", { index: 0, reason: "Guarded." }), cut], finish: "length" }, [
          call("keep_finding", { index: 1, reason: "Worse than stated.", severity: "blocker" }),
        ]),
      });
      const { report } = await reviewInProcess(repo, model);
      expect(candidatesIn(model.requests[1]).map(({ path }) => path)).toEqual(["a.js", "b.js"]);
      expect(report).toMatchObject({ verdict: "has_blockers", findings: [{ path: "b.js" }] });
    },
    async "a finder cannot end on a reply that was cut off, and loses none of it"() {
      const model = await startModel({
        finder: inTurns({ calls: [submit(), recordIn("a.js")], finish: "length" }, [submit()]),
      });
      const { report } = await reviewInProcess(small, model);
      expect(model.requests[1].toolResults[0]).toContain("cut off");
      expect(report).toMatchObject({ verdict: "needs_attention", findings: [{ path: "a.js" }] });
    },
    async "an endpoint that finds the output limit too large gets a smaller one"() {
      const message =
        "The maximum context length is 16384 tokens. You requested 18000 (2000 in the messages, 16000 in the completion).";
      const model = await startModel({
        finder: ({ body }) => (body.max_tokens > 8000 ? { status: 400, message } : [submit()]),
      });
      expect((await reviewInProcess(small, model)).report.verdict).toBe("clean");
    },
    async "each provider's words for a request that is too long are understood"() {
      const complaints = [
        "prompt is too long: 210000 tokens > 200000 maximum",
        "The input token count (1100000) exceeds the maximum number of tokens allowed (1048576).",
        "Input is too long for requested model.",
        "the input length exceeds the context length",
        "the request exceeds the available context size, try increasing it",
      ];
      const model = await startModel();
      for (const message of complaints) {
        model.script.finder = () => ({ status: 400, message });
        expect(messagesOf((await reviewInProcess(small, model)).report)).toMatch(/does not fit the context window/);
      }
    },
    async "a failure is explained when the change is not in the Latin script"() {
      const model = await startModel({ finder: MODEL_FAULTS["401"].reply });
      const { report } = await reviewInProcess(
        smallChange({ "b.cfg": `${"設定の値".repeat(20)}\n`.repeat(200) }),
        model,
      );
      expect(messagesOf(report)).toMatch(MODEL_FAULTS["401"].cause);
    },
  }),
);
