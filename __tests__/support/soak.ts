import * as fc from "fast-check";
import pLimit from "p-limit";
import { runAction, visible } from "./action.ts";
import { FAULTS, startGitHub } from "./fake-github.ts";
import { findFlaws, flaw, judgeFlaws, source } from "./fake-github-fixture.ts";
import { MODEL_FAULTS } from "./model-faults.ts";
import { MODEL_KEY, startModel, submit } from "./model-server.ts";

const RUNS_PER_PULL = 5;
const [TIMEOUT, SOUND_TIMEOUT, GRACE] = [20, 150, 10];
const PATHS = ["a.js", "b.js", "notes.md"];

const GITHUB_FAULTS = {
  403: () => FAULTS.status(403, "Resource not accessible by integration"),
  404: () => FAULTS.status(404, "Not Found"),
  422: () => FAULTS.unprocessable("Line could not be resolved"),
  500: () => FAULTS.status(500),
  502: () => FAULTS.status(502),
  "secondary limit": () => FAULTS.secondaryLimit(1),
  "primary limit": () => FAULTS.primaryLimit(1),
  "long limit": () => FAULTS.primaryLimit(3600),
  "GraphQL error": () => FAULTS.graphql("INTERNAL"),
  drop: () => "drop",
  cut: () => "cut",
  hang: () => "hang",
};
// Only these can follow a request that took effect.
const AFTER_THE_EFFECT = ["500", "502", "drop", "cut", "hang"];
const WRITES = ["pulls/create-review", "pulls/update-review"];
const OPERATIONS = [
  ...WRITES,
  ...WRITES,
  "pulls/list-reviews",
  "pulls/list-review-comments",
  "pulls/get",
  "graphql",
  "git",
  "any",
];

const oneOf = (values) => fc.constantFrom(...values);
const record = (fields) => fc.record(fields, { noNullPrototype: true });
const timing = { skip: oneOf([0, 0, 0, 1, 2]), times: oneOf([1, 1, 2, 99]) };
const plans = record({
  edit: oneOf(["add", "add", "add two", "fix", "fix and add", "harmless", "amend", "rerun"]),
  path: oneOf(PATHS),
  modelFault: fc.option(
    record({ name: oneOf(Object.keys(MODEL_FAULTS)), pass: oneOf(["finder", "judge"]), ...timing }),
    { freq: 3 },
  ),
  githubFaults: fc.array(
    record({ name: oneOf(Object.keys(GITHUB_FAULTS)), operation: oneOf(OPERATIONS), isLate: fc.boolean(), ...timing }),
    { maxLength: 2 },
  ),
  cancelAtRequest: fc.oneof(
    { arbitrary: fc.constant(0), weight: 15 },
    { arbitrary: fc.integer({ min: 1, max: 12 }), weight: 1 },
  ),
});
const pulls = record({
  hasTwoPartitions: fc.boolean(),
  submitsApart: fc.boolean(),
  runs: fc.array(plans, { minLength: RUNS_PER_PULL - 1, maxLength: RUNS_PER_PULL - 1 }),
});
const SOUND_RUN = { edit: "rerun", githubFaults: [], isSound: true };

const namesIn = (text) => new Set(text.match(/\bflaw\d+\b/g));
const sameNames = (a, b) => [...a].sort().join() === [...b].sort().join();

/** The branch's author, who knows which flaws stand in it. No name or line is used twice. */
function startAuthor(hub) {
  const edits = Object.fromEntries(PATHS.map((path) => [path, {}]));
  const author = { flaws: new Map(), pull: undefined, act };
  let count = 0;
  function write(path, isFlawed) {
    const line = 10 * ++count;
    edits[path][line] = isFlawed ? flaw(`flaw${count}`) : `const sound${count} = ${count};`;
    if (isFlawed) author.flaws.set(`flaw${count}`, { path, line });
  }
  function act({ edit, path }) {
    if (edit === "rerun" && author.pull) return author.pull.event();
    const [name, oldest] = author.flaws.entries().next().value ?? [];
    if (edit.startsWith("fix") && author.flaws.delete(name))
      edits[oldest.path][oldest.line] = `const mended${oldest.line} = 0;`;
    write(path, /add|amend/.test(edit));
    if (edit === "add two") write(PATHS.at(PATHS.indexOf(path) - 1), true);
    const files = Object.fromEntries(PATHS.map((one) => [one, source(one[0], edits[one])]));
    if (author.pull) return edit === "amend" ? author.pull.amend(files) : author.pull.push(files);
    author.pull = hub.openPull(files);
    return author.pull.event("opened");
  }
  return author;
}

/** Sets one run's faults. What it gives fills up during the run: the faults that struck and the findings sent. */
function arm(hub, model, plan, { submitsApart }) {
  const run = { struck: [], sent: new Set(), acknowledged: new Set(), child: undefined };
  function striker({ name, skip, times }, server) {
    let seen = 0;
    return () => ++seen > skip && seen <= skip + times && run.struck.push(`${server}: ${name}`);
  }
  let requests = 0;
  const countRequest = () =>
    ++requests === plan.cancelAtRequest && run.struck.push("job: cancelled") && run.child.kill("SIGINT");

  const sound = {
    finder(request) {
      if (request.toolResults.includes("Recorded.")) return [submit()];
      const calls = findFlaws(request);
      for (const name of namesIn(JSON.stringify(calls))) run.sent.add(name);
      return submitsApart && calls.length > 1 ? calls.slice(0, -1) : calls;
    },
    judge: judgeFlaws,
  };
  const strikes = plan.modelFault && striker(plan.modelFault, "model");
  for (const pass of ["finder", "judge"]) {
    model.script[pass] = (request, response) => {
      countRequest();
      // A request that tells of a finding proves that the Action has it.
      const told =
        pass === "judge" ? request.task : JSON.stringify(request.body.messages.map(({ tool_calls }) => tool_calls));
      for (const name of namesIn(told)) if (run.sent.has(name)) run.acknowledged.add(name);
      const isStruck = plan.modelFault?.pass === pass && strikes();
      return (isStruck ? MODEL_FAULTS[plan.modelFault.name].reply : sound[pass])(request, response);
    };
  }

  const hooks = plan.githubFaults.map((fault) => {
    const strikes = striker(fault, "GitHub");
    const when = fault.isLate && AFTER_THE_EFFECT.includes(fault.name) ? "after" : "before";
    const target = fault.name === "GraphQL error" ? "graphql" : fault.operation;
    return ({ operation }, phase) =>
      phase === when && [operation, "any"].includes(target) && strikes() && GITHUB_FAULTS[fault.name]();
  });
  hub.hooks.splice(0, Infinity, ...hooks, (_, phase) => void (phase === "before" && countRequest()));
  return run;
}

/** The promises that this run broke. */
function brokenBy(step, run, { flaws, pull }, hub, { isSound }) {
  const { report, code, summary } = step;
  const open = namesIn([...(report?.findings ?? []), ...(report?.overflow ?? [])].map(({ title }) => title).join());
  const wasEnded = /timeout|cancelled/.test(JSON.stringify(report?.problems));
  const status = hub.statuses.findLast(({ sha }) => sha === pull.head)?.state;
  const summaries = pull.reviews.filter(({ body }) => /^<!--.*\bsummary\b/.test(body));
  const posts = [...pull.threads(), ...pull.reviews.filter((review) => !summaries.includes(review))];
  const posted = posts.flatMap((post) => [...namesIn(visible(post))]);
  const replies = pull.inline.flatMap((comment) => comment.in_reply_to_id ?? []);
  const onGitHub = namesIn([...posts, ...summaries].map(visible).join());
  const paidFor = wasEnded ? run.acknowledged : run.sent;

  const breaches = {
    "false clean": flaws.size > 0 && (code === 0 || status === "success" || step.outputs.verdict === "clean"),
    "false verdict": report && report.verdict !== "incomplete" && !sameNames(open, flaws.keys()),
    "lost finding":
      [...paidFor].some((name) => !namesIn(summary).has(name)) ||
      (code !== 2 && [...flaws.keys()].some((name) => !onGitHub.has(name))),
    "double post": summaries.length > 1 || [posted, replies].some((list) => new Set(list).size < list.length),
    hang: (step.end - step.start) / 1000 > (isSound ? SOUND_TIMEOUT : TIMEOUT) + GRACE,
    "no summary": !summary || !report || ![0, 1, 2].includes(code),
    "leaked key": [MODEL_KEY, step.token].some((key) =>
      JSON.stringify([step.log, step.files, posts, summaries]).includes(key),
    ),
    "no recovery": isSound && (code !== Math.min(flaws.size, 1) || summaries.length !== 1),
  };
  return Object.keys(breaches).filter((name) => breaches[name]);
}

async function soakPull(scenario, { entry, compileCache }, onRun) {
  const hub = await startGitHub({ files: Object.fromEntries(PATHS.map((path) => [path, source(path[0])])) });
  const [model, author] = [await startModel(), startAuthor(hub)];
  try {
    for (const plan of [...scenario.runs, SOUND_RUN]) {
      const run = arm(hub, model, plan, scenario);
      const timeout = plan.isSound ? SOUND_TIMEOUT : TIMEOUT;
      let watchdog = null;
      const step = await runAction(hub, author.act(plan), {
        ...{ model, entry, env: { NODE_COMPILE_CACHE: compileCache } },
        inputs: { timeout, "fail-on": "warning", "light-model": scenario.hasTwoPartitions ? "light" : "" },
        onStart(child) {
          run.child = child;
          watchdog = setTimeout(() => child.kill("SIGKILL"), (timeout + 2 * GRACE) * 1000);
        },
      });
      clearTimeout(watchdog);
      const broken = brokenBy(step, run, author, hub, plan);
      onRun({ plan, broken, struck: [...new Set(run.struck)], verdict: step.report?.verdict, log: step.log });
      for (const requests of [model.requests, hub.requests]) requests.length = 0;
    }
  } finally {
    hub.close();
  }
}

/**
 * Runs the Action `count` times, rounded up to whole pull requests. Each gets four runs under random faults, with pushes
 * between them, and a last one without. The seed fixes the edits and faults, though not the order of parallel requests.
 */
export async function soak({ count, seed, parallel, only, onRun, ...options }) {
  const scenarios = await fc.sample(pulls, { seed, numRuns: Math.ceil(count / RUNS_PER_PULL), unbiased: true });
  await pLimit(parallel).map(scenarios, (scenario, index) =>
    only && only !== index + 1 ? undefined : soakPull(scenario, options, (run) => onRun({ pull: index + 1, ...run })),
  );
}
