// Fails if dist/ is not what the source builds to.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { assetPath } from "../src/assets.ts";

const fresh = mkdtempSync(join(tmpdir(), "cline-review-bundle-"));
try {
  execFileSync(process.execPath, [assetPath("scripts", "bundle.ts"), fresh], { stdio: "inherit" });
  const { status } = spawnSync(
    "git",
    ["--no-pager", "diff", "--no-index", "--name-status", "--exit-code", assetPath("dist"), fresh],
    { stdio: "inherit" },
  );
  console.log(status === 0 ? "dist/ matches the source." : 'dist/ is out of date. Run "npm run bundle" and commit it.');
  process.exitCode = status ?? 1;
} finally {
  rmSync(fresh, { recursive: true, force: true });
}
