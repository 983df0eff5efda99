import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";

import { visible } from "./support/action.ts";
import { AUDIT_PERMISSIONS, FAULTS } from "./support/fake-github.ts";
import { findFlaws, flaw, memoryIn, placesOf, source, startWorld, titlesOf } from "./support/fake-github-fixture.ts";
import { filesIn, submit } from "./support/model-server.ts";
import { numberedFile } from "./support/repo.ts";

const CLOUD_KEY = ["AKIA", "Q3EGRT7XK2MZP4VN"].join("");
const FILES = {
  "a.js": source("a", { 10: flaw("plainOne") }),
  "login.js": source("login", { 20: flaw("securityHole") }),
  "c.js": source("c"),
};

async function startAudits(options) {
  const world = await startWorld({ files: FILES, ...options });
  const { hub, run } = world;
  const audit = (more = {}, permissions = AUDIT_PERMISSIONS) =>
    run(hub.event(), { token: hub.token(permissions), ...more });
  const alerts = () => Object.fromEntries(hub.alerts.map(({ path, state }) => [path, state]));
  return { ...world, audit, alerts };
}

const filesRead = ({ requests }) =>
  requests
    .filter(({ pass }) => pass === "finder")
    .flatMap(filesIn)
    .sort();

/** All that a stranger can read of a run, the decoded marker included. */
function publicText(hub, { log, summary, files, outputs }) {
  const memories = hub.issues.map(memoryIn);
  return JSON.stringify([log, summary, files, outputs, hub.issues, memories]);
}

test("an audit keeps one issue and its alerts current, and pays for no file twice", async () => {
  const { hub, audit, alerts } = await startAudits();
  hub.fault("issues/create", FAULTS.status(502), { when: "after" });
  let step = await audit();
  expect(step).toMatchObject({
    code: 0,
    outputs: { verdict: "needs_attention", "review-url": hub.issues[0].html_url },
  });
  expect(filesRead(step)).toEqual(["a.js", "c.js", "login.js"]);
  for (const text of [step.summary, visible(hub.issues[0])])
    expect(text).toMatch(/securityHole is off.*plainOne is off/s);
  expect(alerts()).toEqual({ "a.js": "open", "login.js": "open" });

  hub.pushBase({ "a.js": source("a") });
  step = await audit();
  expect(filesRead(step)).toEqual(["a.js"]);
  expect(alerts()).toEqual({ "a.js": "fixed", "login.js": "open" });
  expect(hub.issues).toMatchObject([{ state: "open" }]);

  // The model fails: nothing closes.
  hub.pushBase({ "login.js": source("login", { 20: flaw("securityHole"), 90: "const more = 90;" }) });
  step = await audit({ inputs: { "base-url": "", provider: "", "api-key": "" } });
  expect([step.code, alerts()["login.js"], hub.issues[0].state]).toEqual([2, "open", "open"]);

  hub.issueComments.push({ id: 1, user: hub.user("maintainer"), body: `/dismiss ${step.report.findings[0].id}` });
  step = await audit();
  expect(step.outputs.verdict).toBe("clean");
  expect(hub.issues).toMatchObject([{ state: "closed" }]);
  expect((await audit()).passes).toEqual([]);
});

test("in a public repository a security finding is in code scanning alone, and is carried from there", async () => {
  const files = { ...FILES, "keys.js": `const awsAccessKeyId = "${CLOUD_KEY}";\n` };
  const { hub, model, audit, alerts } = await startAudits({ files, isPrivate: false });
  const expectCountOnly = (step, count) => {
    expect(publicText(hub, step)).not.toMatch(/securityHole|login\.js:|keys\.js:|AKIA|AWS/);
    for (const text of [step.summary, visible(hub.issues[0])]) expect(text).toContain(`${count} not shown`);
  };
  let step = await audit({ inputs: { "fail-on": "blocker" } });
  expect(step).toMatchObject({ code: 1, outputs: { verdict: "has_blockers", "findings-count": "3" } });
  expectCountOnly(step, "2 security findings");
  expect(step.summary).toContain("plainOne is off");
  const hole = hub.alerts.find(({ path }) => path === "login.js");
  const { text } = hole;
  expect(text).toContain("securityHole is off");

  step = await audit();
  expect([step.passes, hole.text]).toEqual([[], text]);
  expectCountOnly(step, "2 security findings");
  expect(alerts()).toEqual({ "a.js": "open", "keys.js": "open", "login.js": "open" });

  // The file changes and the finder misses the hole this time. Its alert stays, at its new line.
  model.script.finder = () => [submit()];
  hub.pushBase({ "login.js": `// Moved\n${FILES["login.js"]}`, "keys.js": null, "a.js": source("a") });
  step = await audit();
  expectCountOnly(step, "1 security finding");
  expect(alerts()).toEqual({ "a.js": "fixed", "keys.js": "fixed", "login.js": "open" });
  expect(hub.analyses[0].log.runs[0].results[0].locations[0].physicalLocation.region.startLine).toBe(21);
  expect(hub.issues).toMatchObject([{ state: "open" }]);

  hole.state = "dismissed";
  for (const _run of [1, 2]) expect(await audit()).toMatchObject({ passes: [], outputs: { verdict: "clean" } });
  expect(hub.issues).toMatchObject([{ state: "closed" }]);
});

test("without code scanning, a public audit with a security finding is red and forgets nothing", async () => {
  const { hub, audit, alerts } = await startAudits({ isPrivate: false });
  const step = await audit({}, { contents: "read", issues: "write" });
  expect([step.code, hub.issues[0].state]).toEqual([2, "open"]);
  expect(step.summary).toMatch(/1 security finding could not be delivered.*security-events: write/);
  expect(publicText(hub, step)).not.toMatch(/securityHole|login\.js:/);

  expect(filesRead(await audit())).toContain("login.js");
  expect(alerts()["login.js"]).toBe("open");

  // Someone deletes the analyses: the files are not taken for clean.
  hub.analyses.length = 0;
  expect((await audit()).outputs["findings-count"]).toBe("2");
});

test("a private audit without code scanning or issues says so and still reports", async () => {
  const { hub, audit } = await startAudits();
  hub.hasIssues = false;
  const step = await audit({ checkout: false }, { contents: "read", issues: "write" });
  expect(step).toMatchObject({ code: 0, writes: ["issues/create"] });
  expect(step.summary).toMatch(/securityHole.*Nothing went to code scanning.*Issues are switched off/s);
});

test("an audit that stops short delivers what it has, and the next goes on from there", async () => {
  const large = (name, edits) => numberedFile(4500, edits, name);
  const files = { "one/login.js": large("login", { 9: flaw("securityHole") }), "two/rest.js": large("rest") };
  const { hub, model, audit, alerts } = await startAudits({ files, isPrivate: false });
  model.script.finder = (request) => (filesIn(request).includes("two/rest.js") ? { status: 400 } : findFlaws(request));
  expect((await audit()).outputs.verdict).toBe("incomplete");
  expect([alerts(), hub.issues[0].state]).toEqual([{ "one/login.js": "open" }, "open"]);

  model.script.finder = (request) => findFlaws(request);
  const step = await audit();
  expect([...new Set(filesRead(step))]).toEqual(["two/rest.js"]);
  expect([step.outputs.verdict, alerts()]).toEqual(["needs_attention", { "one/login.js": "open" }]);

  // A run with no model closes none of a model's alerts, nor the issue.
  await audit({ inputs: { "hygiene-only": true } });
  expect([alerts(), hub.issues[0].state]).toEqual([{ "one/login.js": "open" }, "open"]);
});

const download = (shards) => (workspace) => {
  for (const [index, { files }] of shards.entries()) {
    mkdirSync(join(workspace, "shards", `${index}`), { recursive: true });
    writeFileSync(join(workspace, "shards", `${index}`, "report.json"), files["report.json"]);
  }
};

test("four shards and a merge post what one run finds", async () => {
  const { hub, run } = await startWorld({ inputs: { "max-comments": 20 } });
  const names = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen"];
  const pull = hub.openPull(
    Object.fromEntries(names.map((name) => [`${name}/${name}.js`, source(name, { 7: flaw(name) })])),
  );
  const whole = await run(pull.event(), { inputs: { "dry-run": true } });
  const shards = [];
  for (const index of [1, 2, 3, 4]) shards.push(await run(pull.event(), { inputs: { shard: `${index}/4` } }));
  expect(shards.flatMap(({ writes }) => writes)).toEqual([]);
  expect(shards[1].outputs["report-path"]).toContain("shard-2-of-4");
  const merge = (parts, inputs = { "output-dir": "shards" }) =>
    run(pull.event(), {
      model: undefined,
      checkout: false,
      prepare: download(parts),
      inputs: { mode: "merge", ...inputs },
    });

  const short = await merge(shards.slice(1), { reports: "shards/*/report.json", "dry-run": true });
  expect(short).toMatchObject({ code: 2, outputs: { verdict: "incomplete" } });
  const merged = await merge(shards);
  const found = ({ report }) => report.findings.map(({ id, path, line }) => `${path}:${line} ${id}`).sort();
  expect([merged.code, found(merged), titlesOf(merged.report.findings)]).toEqual([0, found(whole), names]);
  expect([pull.reviews.length, placesOf(pull).length]).toEqual([1, 8]);
  expect(await run(pull.event())).toMatchObject({ passes: [], writes: [] });

  pull.push({ "a.js": source("a", { 1: flaw("late") }) });
  const stale = await merge(shards);
  expect([stale.code, pull.reviews.length]).toEqual([2, 1]);
  expect(visible(pull.reviews[0])).toContain("Run all shards again");
});

test("a public audit's shards carry security findings to the merge encrypted", async () => {
  const { hub, audit, alerts } = await startAudits({ isPrivate: false });
  const reading = { contents: "read", issues: "read", "security-events": "read" };
  const shards = [
    await audit({ inputs: { shard: "1/2" } }, reading),
    await audit({ inputs: { shard: "2/2" } }, reading),
  ];
  for (const shard of shards) expect(publicText(hub, shard)).not.toMatch(/securityHole|login\.js:/);
  const merge = (inputs) =>
    audit({ prepare: download(shards), inputs: { mode: "merge", "output-dir": "shards", ...inputs } });

  const wrongKey = await merge({ "api-key": "another-dummy-key-0123456789" });
  expect(wrongKey).toMatchObject({ code: 2, writes: [] });
  expect(wrongKey.summary).toContain("the same api-key");
  const merged = await merge();
  expect(merged).toMatchObject({ code: 0, passes: [], outputs: { "findings-count": "2" } });
  expect(publicText(hub, merged)).not.toMatch(/securityHole|login\.js:/);
  expect(alerts()).toEqual({ "a.js": "open", "login.js": "open" });
  expect((await audit()).passes).toEqual([]);
});
