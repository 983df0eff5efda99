import { setImmediate as idle } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { Budget } from "../src/agent/budget.ts";
import { filesIn, keepAll, record, startModel, submit } from "./support/model-server.ts";
import { createChange } from "./support/repo.ts";
import { reviewJson } from "./support/run.ts";

const profileOf = (price) => ({ id: "test", window: 128_000, maxOutput: 16_000, price, reasons: false });
const share = fc.integer({ min: 0, max: 100 }).map((percent) => percent / 100);
const prices = fc.constantFrom(
  { input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5 },
  { input: 3, output: 15, cacheRead: 0.15, cacheWrite: 0 },
  { input: 8, output: 40 },
  { input: 0, output: 0 },
  undefined,
);
const calls = fc.record({
  input: fc.integer({ min: 500, max: 120_000 }),
  isJudge: fc.boolean(),
  retries: fc.constantFrom(0, 0, 0, 1, 2),
  isRefused: fc.constantFrom(false, false, false, true),
  // How much of the reservation the reply uses. A full one is the case that counts.
  used: fc.oneof(fc.constant(1), share),
  cached: share,
  cacheKind: fc.constantFrom("cacheRead", "cacheWrite"),
});
const jobs = fc.array(fc.record({ estimate: share, calls: fc.array(calls, { maxLength: 4 }) }), {
  minLength: 1,
  maxLength: 12,
  size: "max",
});

test("the cap holds for any order of replies, with the judge's share kept back and no deadlock", async () => {
  const seen = { waited: 0, lowered: 0, refused: 0 };
  const order = fc.iterator(fc.nat());
  const property = fc.property(
    prices,
    fc.integer({ min: 1, max: 300 }),
    fc.integer({ min: 1, max: 3 }),
    jobs,
    order,
    async (price, cents, shards, given, picks) => {
      const profile = profileOf(price);
      const budget = new Budget({ judge: profile }, price && cents / 100, shards);
      const cap = (price ? cents / 100 : 1e6) / shards;
      const [replies, started] = [[], []];
      const spent = { all: 0, finders: 0 };

      async function makeCall({ input, isJudge, retries, isRefused, used, cached, cacheKind }) {
        const answered = spent.all;
        const reservation = await budget.reserve(profile, { input, output: 16_000 }, isJudge);
        if (spent.all > answered) seen.waited++;
        if (!reservation) return seen.refused++;
        if (reservation.outputTokens < 16_000) seen.lowered++;
        let tries = 0;
        do await new Promise((resolve) => replies.push(resolve));
        while (tries++ < retries && (await reservation.repeat()));

        const [read, output] = [input, reservation.outputTokens].map((most) => Math.floor(tries * most * used));
        const cache = Math.floor(read * cached);
        reservation.settle(isRefused ? undefined : { calls: tries, input: read, output, [cacheKind]: cache });
        const bill = price
          ? ((read - cache) * price.input + cache * (price[cacheKind] || price.input) + output * price.output) / 1e6
          : read + output;
        for (const account of isRefused ? [] : isJudge ? ["all"] : ["all", "finders"]) spent[account] += bill;
      }

      let left = given.length;
      for (const [index, job] of given.entries()) {
        budget.admit(job.estimate * cap, async () => {
          started.push(index);
          for (const one of job.calls) await makeCall(one);
          left--;
        });
      }
      for (await idle(); replies.length > 0; await idle()) replies.splice(picks.next().value % replies.length, 1)[0]();

      expect([left, started]).toEqual([0, [...given.keys()]]);
      expect(spent.all).toBeLessThanOrEqual(cap + 1e-9);
      expect(spent.finders).toBeLessThanOrEqual(0.9 * cap + 1e-9);
      expect(budget.usage().cost).toEqual(price ? expect.closeTo(spent.all, 7) : null);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 500 });
  for (const count of Object.values(seen)) expect(count).toBeGreaterThan(50);
});

test("near the cap a call waits, then gets a lower limit, and the last of the money is the judge's", async () => {
  const profile = profileOf({ input: 0, output: 100 });
  const budget = new Budget({ judge: profile }, 2);
  const reserve = (isJudge) => budget.reserve(profile, { input: 1000, output: 16_000 }, isJudge);
  const spend = (reservation, output) => reservation.settle({ calls: 1, input: 1000, output });

  const [first, second] = [await reserve(false), reserve(false)];
  expect(await Promise.race([second, idle("waiting")])).toBe("waiting");
  spend(first, 1000);
  expect((await second).outputTokens).toBe(16_000);
  spend(await second, 12_000);

  const third = await reserve(false);
  expect(third.outputTokens).toBeCloseTo(5000, -1);
  spend(third, third.outputTokens);
  expect(await reserve(false)).toBeUndefined();
  expect((await reserve(true)).outputTokens).toBeCloseTo(2000, -1);
});

test("a cap in dollars needs a price", () => {
  expect(() => new Budget({ judge: profileOf(undefined) }, 1)).toThrow(/"max-cost" needs the price of test.*"price"/);
});

test("when the cap binds, the riskiest files are read, the rest are listed, and later runs go on to the end", async () => {
  const risky = ["x/auth.cfg", "y/payment.cfg"];
  const paths = [..."abcdefghij"].map((name) => `${name}.cfg`).concat(risky);
  const text = (path) =>
    Array.from({ length: 200 }, (_, i) => `${path.replace(/\W/g, "")} entry ${i} ${"is long ".repeat(8)}\n`).join("");
  const { dir } = createChange({ "README.md": "" }, Object.fromEntries(paths.map((path) => [path, text(path)])));
  // Every reply is as dear as its reservation allows.
  const dear = (script) => (request) => ({
    calls: script(request),
    usage: {
      prompt_tokens: Math.floor(request.text.length / 2),
      completion_tokens: Math.min(request.body.max_tokens, 1500),
    },
  });
  const model = await startModel({
    finder: dear((request) => [
      ...filesIn(request).map((path) => record({ path, line: 1, quote: text(path).split("\n")[0] })),
      submit(),
    ]),
    judge: dear(keepAll),
  });
  const read = [];
  async function run(...args) {
    const { code, report } = await reviewJson(["--price", "5,10", "--max-cost", "0.3", ...args], {
      cwd: dir,
      env: model.env,
    });
    const requests = model.take();
    const bill =
      requests.reduce((sum, { usage }) => sum + usage.prompt_tokens * 5 + usage.completion_tokens * 10, 0) / 1e6;
    expect(report.usage.cost).toBeCloseTo(bill, 6);
    expect(bill).toBeLessThanOrEqual(0.3);
    const withStatus = (wanted) => report.files.filter(({ status }) => status === wanted);
    read.push(...withStatus("reviewed").map(({ path }) => path));
    return { code, report, unreviewed: withStatus("unreviewed") };
  }

  const first = await run();
  expect(first).toMatchObject({ code: 0, report: { verdict: "incomplete", problems: [{ kind: "cost" }] } });
  expect(read).toEqual(expect.arrayContaining(risky));
  expect(first.unreviewed.map(({ reason }) => reason)).toEqual(
    Array(paths.length - read.length).fill("the cost cap was reached"),
  );

  let last = await run("--fail-on", "blocker");
  expect([last.code, last.report.verdict]).toEqual([2, "incomplete"]);
  for (let runs = 0; last.unreviewed.length > 0 && runs < 6; runs++) last = await run("--fail-on", "warning");
  expect([last.code, last.report.verdict, read.toSorted()]).toEqual([1, "needs_attention", paths]);
  expect([...last.report.findings, ...last.report.overflow].map(({ path }) => path).sort()).toEqual(paths);
});
