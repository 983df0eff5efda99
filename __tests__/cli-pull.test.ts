import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "@jest/globals";
import { flaw, placesOf, source, startWorld } from "./support/fake-github-fixture.ts";
import { createRepo, tempDir } from "./support/repo.ts";
import { reviewJson, runCli } from "./support/run.ts";

const posixTest = process.platform === "win32" ? test.skip : test;

async function setUp() {
  const { hub, model } = await startWorld();
  const pull = hub.openPull({ "a.js": source("a", { 10: flaw("alpha") }) });
  return { hub, model, pull, pr: ["--pr", String(pull.number)], token: hub.token(undefined, "maintainer") };
}

test("--pr takes its repository from the remote, can be asked about, and posts only with --post", async () => {
  const { hub, model, pull, pr, token } = await setUp();
  const repo = createRepo({ "x.js": "x();\n" });
  repo.git("remote", "add", "origin", `${hub.url}/someone/fork.git`);
  repo.git("remote", "add", "upstream", `${hub.repoUrl}.git`);
  const options = { cwd: repo.dir, env: { ...hub.env, ...model.env, GH_TOKEN: token } };

  const dry = await runCli(pr, options);
  expect(dry).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("a.js:10"),
    stderr: expect.stringContaining("Nothing was posted"),
  });
  expect((await runCli(["ask", "Why a.js:10?"], options)).stdout).toBe("An answer.\n");
  expect(model.requests.at(-1).task).toContain("alpha");
  expect(hub.takeWrites()).toEqual([]);

  const posted = await runCli([...pr, "--post"], options);
  expect([posted.code, placesOf(pull)]).toEqual([0, ["a.js:10"]]);
  expect(posted.stderr).toContain(pull.url);
  expect(posted.stdout + posted.stderr).not.toContain(token);
});

posixTest("--repo works outside a repository, with the token of gh", async () => {
  const { hub, pr, token } = await setUp();
  const bin = tempDir();
  writeFileSync(join(bin, "gh"), `#!/bin/sh\n[ "$1 $2" = "auth token" ] && echo ${token}\n`, { mode: 0o755 });
  const options = { cwd: tempDir(), env: { ...hub.env, PATH: bin + delimiter + process.env.PATH } };

  const { report: plan } = await reviewJson([...pr, "--repo", hub.repo, "--plan"], options);

  expect(plan.partitions).toMatchObject([{ paths: ["a.js"] }]);
  expect(await runCli(pr, options)).toMatchObject({ code: 2, stderr: expect.stringContaining("--repo OWNER/NAME") });
  expect(await runCli([...pr, "--repo", "shop"], options)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("must be OWNER/NAME"),
  });
});
