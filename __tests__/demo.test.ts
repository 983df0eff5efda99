import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { startModel } from "./support/model-server.ts";
import { repoAt, tempDir } from "./support/repo.ts";
import { projectRoot, runNode } from "./support/run.ts";

const script = (name) => join(projectRoot, "demo", name);
const HELPER = 'if (offer.type === "percent")';

test("the shop's tests pass, yet a fixed coupon makes the total NaN in code that the change does not touch", async () => {
  const shop = repoAt(tempDir());
  expect((await runNode([script("shop.ts"), shop.dir])).code).toBe(0);

  expect((await runNode(["--test"], { cwd: shop.dir })).code).toBe(0);
  const total = `import("./src/checkout.js").then(({ checkout }) => console.log(checkout({ items: [] }, "FIVEOFF").total))`;
  expect((await runNode(["-e", total], { cwd: shop.dir })).stdout.trim()).toBe("NaN");
  expect(shop.git("diff", "main")).not.toContain(HELPER);
  expect(await runNode([script("shop.ts"), shop.dir])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("not empty"),
  });
});

test("without a model the demo shows the briefing, which holds the helper, and says that a model is needed", async () => {
  const { code, stdout } = await runNode([script("run.ts")]);
  expect(code).toBe(0);
  expect(stdout).toContain(HELPER);
  expect(stdout).toContain("No model has reviewed this change");
});

test("with a model the demo is a real review", async () => {
  const model = await startModel();
  const { code, stdout } = await runNode([script("run.ts")], { env: model.env });
  expect(code).toBe(0);
  expect(model.requests[0].task).toContain(HELPER);
  expect(stdout).not.toContain("No model has reviewed");
});
