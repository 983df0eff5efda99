import { expect, test } from "@jest/globals";
import { visible } from "./support/action.ts";
import { FAULTS, JOB_LOGIN, REVIEW_PERMISSIONS } from "./support/fake-github.ts";
import { findFlaws, flaw, placesOf, source, startWorld } from "./support/fake-github-fixture.ts";
import { startProxy } from "./support/proxy.ts";

const CREATE = "pulls/create-review";
const posts = ({ writes }) => writes.filter((write) => write === CREATE).length;

async function withTwoFlaws(options) {
  const world = await startWorld(options);
  const files = { "a.js": source("a", { 10: flaw("one") }), "b.js": source("b", { 20: flaw("two") }) };
  return { ...world, pull: world.hub.openPull(files) };
}

function expectBothIn(text) {
  for (const name of ["one", "two"]) expect(text).toContain(`${name} is off`);
}

test("a read-only token is named, is red, and is not retried", async () => {
  const { hub, run, pull } = await withTwoFlaws();
  const step = await run(pull.event(), { token: hub.token({ contents: "read", "pull-requests": "read" }) });
  expect(step).toMatchObject({ code: 2, writes: [CREATE], report: { verdict: "incomplete" } });
  expectBothIn(step.summary);
  expect(step.log).toMatch(/^::error.*HTTP 403.*pull-requests: write/m);
  expect(step.log).toMatch(/^::(error|warning) title=Wrong result from \w+,file=a.js,line=\d+::/m);

  hub.fault("pulls/get", FAULTS.status(404, "Not Found"));
  const missing = await run(pull.event());
  expect(missing).toMatchObject({ code: 2, passes: [], writes: [] });
  expect(missing.summary).toContain("HTTP 404");
});

test.each([
  "Line could not be resolved",
  "Path could not be resolved",
  "start line must be part of the same hunk",
  "start line must precede the end line",
  "path diff too large",
  "Body is too long (maximum is 65536 characters)",
  "was submitted too quickly",
])("after the 422 %j the findings go in the body", async (reason) => {
  const { hub, run } = await startWorld({ inputs: { "hygiene-only": true } });
  const pull = hub.openPull({ "a.test.js": 'test.only("adds", () => {});\n' });
  hub.fault(CREATE, FAULTS.unprocessable(reason));
  const step = await run(pull.event(), { checkout: false });
  expect([step.code, posts(step), pull.reviews.length, pull.inline.length]).toEqual([0, 2, 1, 0]);
  expect(visible(pull.reviews[0])).toMatch(/a\.test\.js:1.*\*\*Fix:/s);
  expect(step.log).toContain(reason);
});

test("a bot's leftover draft review is discarded, and a person's is not", async () => {
  const { hub, run, pull } = await withTwoFlaws();
  pull.addReview("maintainer", "Half a thought", { state: "PENDING" });
  const personal = await run(pull.event(), { token: hub.token(REVIEW_PERMISSIONS, "maintainer") });
  expect([personal.code, pull.reviews.length]).toEqual([2, 1]);
  expect(personal.summary).toContain("Submit or discard it");

  pull.addReview(JOB_LOGIN, "Left over", { state: "PENDING" });
  expect((await run(pull.event())).code).toBe(0);
  expect(pull.reviews.map(({ state }) => state)).toEqual(["PENDING", "COMMENTED"]);
  expect(placesOf(pull)).toEqual(["a.js:10", "b.js:20"]);
});

test.each([
  ["a 502 after it took effect", FAULTS.status(502), "after", 1],
  ["a reply that breaks off", "cut", "after", 1],
  ["a dropped connection before it took effect", "drop", "before", 2],
  ["the secondary rate limit", FAULTS.secondaryLimit(1, 429), "before", 2],
  ["the primary rate limit", () => FAULTS.primaryLimit(1), "before", 2],
])("a review is posted once despite %s", async (_, fault, when, attempts) => {
  const { hub, run, pull } = await withTwoFlaws();
  hub.fault(CREATE, fault, { when });
  hub.fault("pulls/update-review", FAULTS.status(502), { when: "after" });
  hub.fault("pulls/list-reviews", "cut", { when: "after" });
  const step = await run(pull.event());
  expect([step.code, posts(step), pull.reviews.length]).toEqual([0, attempts, 1]);
  expect(step.writes.filter((write) => write === "pulls/update-review")).toHaveLength(1);
  expect(placesOf(pull)).toEqual(["a.js:10", "b.js:20"]);
});

test("a finding that could not be posted is shown, and is posted by the next run", async () => {
  const { hub, run, pull } = await withTwoFlaws();
  await run(pull.event());
  const push = pull.push({ "c.js": source("c", { 30: flaw("three") }) });
  hub.fault(CREATE, FAULTS.primaryLimit(3600));
  const failed = await run(push, { inputs: { "fail-on": "blocker" } });
  expect([failed.code, posts(failed), hub.statuses.at(-1).state]).toEqual([2, 1, "error"]);
  for (const text of [failed.summary, pull.reviews[0].body]) expect(text).toMatch(/rate limit.*three is off/s);

  // The review lands, and the summary cannot be updated: the next run finds it on the pull request itself.
  hub.fault("pulls/update-review", FAULTS.status(500), { times: 2 });
  expect((await run(push)).code).toBe(2);
  expect(await run(push)).toMatchObject({ code: 0, writes: ["pulls/update-review"] });
  expect(placesOf(pull)).toEqual(["a.js:10", "b.js:20", "c.js:30"]);
});

test("GraphQL errors inside a 200 post nothing twice and dismiss nothing", async () => {
  const { hub, run, pull } = await withTwoFlaws();
  await run(pull.event());
  pull.resolve("maintainer", pull.threads()[0]);
  hub.fault("graphql", FAULTS.graphql("INTERNAL"), { times: 99 });
  const step = await run(pull.event());
  expect(step).toMatchObject({ code: 0, passes: [], writes: [], outputs: { "findings-count": "2" } });
  expect(step.log).toMatch(/^::warning.*which threads are resolved/m);

  // An App's token cannot be told from the job's then, so where an App has posted it stops.
  pull.reviews[0].user = hub.user("reviewer[bot]");
  expect(await run(pull.event())).toMatchObject({ code: 2, passes: [], writes: [] });
});

test.each([
  ["while the model answers", "finder"],
  ["just before the post, which gets a 422", CREATE],
])("a head that moves %s is not recorded as reviewed", async (_, when) => {
  const { hub, model, run, pull } = await withTwoFlaws();
  const move = () => void pull.push({ "c.js": source("c", { 30: flaw("three") }) });
  if (when === CREATE) hub.fault(CREATE, () => move() ?? FAULTS.unprocessable("Line could not be resolved"));
  else model.script.finder = (request) => move() ?? findFlaws(request);
  const old = pull.head;
  const step = await run(pull.event(), { inputs: { "fail-on": "blocker" } });

  expect([step.report.head, pull.reviews.length]).toEqual([old, 0]);
  expect(hub.statuses.map(({ sha }) => sha)).toEqual([old]);
  expectBothIn(step.summary);
  expect(step.summary).toContain(`superseded by ${pull.head.slice(0, 7)}`);
  expect(step.log.includes("Line could not be resolved")).toBe(when === CREATE);
});

test.each([
  ["one ends before the other writes", false],
  ["both write in the same instant", true],
])("two runs at once leave one summary and one thread a finding when %s", async (_, isTie) => {
  const { hub, model, run, pull } = await withTwoFlaws();
  const gate = Promise.withResolvers();
  let arrivals = 0;
  const started = Promise.withResolvers();
  if (isTie) hub.fault(CREATE, () => (++arrivals === 2 ? gate.resolve() : gate.promise), { times: 2 });
  model.script.finder = async (request) => {
    started.resolve();
    if (!isTie && ++arrivals === 1) await gate.promise;
    return findFlaws(request);
  };
  const first = run(pull.event());
  await started.promise;
  const steps = await Promise.all([first, run(pull.event()).finally(gate.resolve)]);

  expect(steps.map(({ code }) => code)).toEqual([0, 0]);
  expect(placesOf(pull)).toEqual(["a.js:10", "b.js:20"]);
  expect(pull.reviews.map((review) => visible(review).includes("2 warnings"))).toEqual(isTie ? [true, false] : [true]);
});

// Windows has no signal that a process can catch.
(process.platform === "win32" ? test.skip : test)("a cancelled job still writes its summary and files", async () => {
  const { hub, model, run, pull } = await withTwoFlaws();
  let child = null;
  model.script.judge = () => void child.kill("SIGINT");
  hub.fault(CREATE, "hang");
  const step = await run(pull.event(), { onStart: (started) => (child = started) });
  expect(step).toMatchObject({ code: 2, outputs: { verdict: "incomplete" }, report: { verdict: "incomplete" } });
  expect(step.summary).toContain("cancelled");
  expectBothIn(step.summary);
});

test("a GitHub that never answers ends at the timeout, with a summary", async () => {
  const { hub, run, pull } = await withTwoFlaws();
  hub.fault("pulls/get", "hang", { times: 99 });
  const step = await run(pull.event(), { inputs: { timeout: 4 }, checkout: false });
  expect(step).toMatchObject({ code: 2, report: { verdict: "incomplete" } });
  expect(step.summary).toContain("before the timeout");
});

test("the runner's proxy carries the calls to GitHub", async () => {
  const { hub, run, pull } = await withTwoFlaws({ inputs: { "hygiene-only": true } });
  const proxy = await startProxy(hub.url);
  const { host, targets } = proxy;
  const env = { http_proxy: proxy.url };
  // A whole clone needs no fetch, so only the API's calls can reach the proxy.
  const step = await run(pull.event(), { env, checkout: { depth: 0 } }).finally(() => proxy.close());
  expect([step.code, pull.reviews.length, [...new Set(targets)]]).toEqual([0, 1, [host]]);
});

test("an API that lags behind a push does not get the old commit reviewed in the new one's place", async () => {
  const { hub, run, pull } = await withTwoFlaws({ inputs: { "hygiene-only": true } });
  const lagging = { status: 200, body: pull.toJSON() };
  const push = pull.push({ "c.test.js": 'test.only("adds", () => {});\n' });
  hub.fault("pulls/get", lagging);
  expect((await run(push)).report).toMatchObject({ head: pull.head, findings: [{ path: "c.test.js" }] });
});

test("a command that fails says so where it was given, and one that cannot be authorised is refused", async () => {
  const { hub, model, run, pull } = await withTwoFlaws();
  const question = pull.say("maintainer", "/ask why?");
  hub.fault("repos/get-collaborator-permission-level", FAULTS.status(403, "Forbidden"));
  expect(await run(question)).toMatchObject({ code: 2, passes: [], writes: [] });

  model.script.ask = () => ({ status: 401 });
  expect((await run(question)).code).toBe(2);
  model.script.ask = () => ({ text: "Because." });
  hub.fault("issues/create-comment", FAULTS.status(502), { when: "after" });
  expect((await run(question)).code).toBe(0);
  expect(pull.comments.map(visible)).toEqual(["/ask why?", expect.stringMatching(/^That did not work/), "Because."]);
});
