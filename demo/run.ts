import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { styleText } from "node:util";
import { keysInEnvironment } from "../src/agent/provider.ts";
import { assetPath } from "../src/assets.ts";
import type { Preview } from "../src/review/preview.ts";
import { buildShop } from "./shop.ts";

const NEEDS_A_MODEL = `No model has reviewed this change. The helper is in the briefing above, but it takes a model to see the bug.
Give one and run the demo again:

  ANTHROPIC_API_KEY=... npm run demo      (or OPENAI_API_KEY, GEMINI_API_KEY, OPENROUTER_API_KEY)
  REVIEW_PROVIDER=openai-compatible REVIEW_BASE_URL=http://localhost:8080/v1 REVIEW_MODEL=NAME npm run demo`;

function heading(text: string): void {
  console.log(`\n${styleText("bold", text)}\n`);
}

function cli(shop: string, args: string[], stdout: "inherit" | "pipe" = "inherit"): { code: number; output: string } {
  const command = [assetPath("dist", "cli.js"), "--cwd", shop, ...args];
  const result = spawnSync(process.execPath, command, { stdio: ["ignore", stdout, "inherit"], encoding: "utf8" });
  return { code: result.status ?? 2, output: result.stdout };
}

function showWithoutModel(shop: string): number {
  heading("1. The checks that need no model: cline-review --hygiene-only");
  const checks = cli(shop, ["--hygiene-only"]);
  if (checks.code !== 0) return checks.code;

  heading("2. What a review would take: cline-review --plan");
  const plan = cli(shop, ["--plan"]);
  if (plan.code !== 0) return plan.code;

  heading("3. The briefing that the model would be sent");
  const preview: Preview = JSON.parse(cli(shop, ["--plan", "--format", "json"], "pipe").output);
  for (const { task } of preview.partitions) console.log(task);

  heading("4. A model is needed");
  console.log(NEEDS_A_MODEL);
  return 0;
}

function showReview(shop: string): number {
  heading("cline-review");
  return cli(shop, process.argv.slice(2)).code;
}

const shop = mkdtempSync(join(tmpdir(), "cline-review-demo-"));
try {
  buildShop(shop);
  console.log("A small shop starts to accept coupons at checkout. Its tests pass and the diff looks right.");
  console.log("But the discount helper, which the change calls and does not touch, makes some totals NaN.");
  const hasModel = [...keysInEnvironment(), process.env.REVIEW_BASE_URL, process.env.REVIEW_PROVIDER].some(Boolean);
  process.exitCode = hasModel ? showReview(shop) : showWithoutModel(shop);
  console.log("\nTo try more, such as fix and ask, build the shop in a folder of your own: node demo/shop.ts FOLDER");
} finally {
  rmSync(shop, { recursive: true, force: true, maxRetries: 3 });
}
