import { afterEach } from "@jest/globals";
import { unpackMemory } from "../../src/review/pack.ts";
import { runAction } from "./action.ts";
import { startGitHub } from "./fake-github.ts";
import { call, candidatesIn, record, startModel, submit } from "./model-server.ts";
import { numberedFile } from "./repo.ts";

const hubs = [];
afterEach(() => {
  for (const hub of hubs.splice(0)) hub.close();
});

/** A line that the scripted model reports. Its name says how: "blockerAlpha", "securityBeta" or just "gamma". */
export const flaw = (name) => `const ${name} = flawed("${name}");`;

/** A file of 120 lines, which differ from those of every other file. */
export const source = (name, edits = {}) => numberedFile(120, edits, name);

export function findFlaws({ task }, wording = "Wrong result") {
  const findings = task.split(/^(?=## )/m).flatMap((section) => {
    const path = /^## File: (.*?)(?: \(.*\))?$/m.exec(section)?.[1];
    const flaws = path ? [...section.matchAll(/^\+?(\d+)\|(const (\w+) = flawed.*)$/gm)] : [];
    return flaws.map(([, line, quote, name]) =>
      record({
        ...{
          path,
          line: Number(line),
          quote,
          title: `${wording} from ${name}`,
          message: `${wording}: ${name} is off.`,
        },
        severity: name.startsWith("blocker") ? "blocker" : "warning",
        category: name.startsWith("security") ? "security" : "bug",
      }),
    );
  });
  return [...findings, submit(`It touches ${findings.map(({ args }) => args.title).join(", ") || "little"}.`)];
}

/** Keeps a finding for as long as its flawed line stands in the code that the judge is shown. */
export function judgeFlaws(request) {
  return candidatesIn(request).map(({ index, text }) => {
    const name = / from (\w+)/.exec(text)?.[1];
    const stands = new RegExp(`^\\+?\\d+\\|const ${name} = flawed`, "m").test(request.task);
    return call(stands ? "keep_finding" : "drop_finding", { index, reason: "Checked." });
  });
}

/** A fake GitHub and a scripted model. `run` starts the Action and adds the model calls and the writes that it made. */
export async function startWorld({ scripts = {}, inputs = {}, ...options } = {}) {
  const files = { "a.js": source("a"), "b.js": source("b"), "c.js": source("c") };
  const hub = await startGitHub({ files, ...options });
  hubs.push(hub);
  const model = await startModel({ finder: (request) => findFlaws(request), judge: judgeFlaws, ...scripts });
  async function run(event, more = {}) {
    const result = await runAction(hub, event, { model, ...more, inputs: { ...inputs, ...more.inputs } });
    const requests = model.take();
    return { ...result, requests, passes: requests.map(({ pass }) => pass), writes: hub.takeWrites() };
  }
  return { hub, model, run };
}

export const titlesOf = (findings) => findings.map(({ title }) => title.split(" from ")[1] ?? title).sort();
export const placesOf = (pull) => pull.threads().map(({ path, line }) => `${path}:${line}`);
export const memoryIn = ({ body }) => unpackMemory(/ (\S+) -->/.exec(body)[1]);
