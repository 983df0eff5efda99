import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "@jest/globals";
import { bareEnv, createChange, numberedFile, tempDir } from "./support/repo.ts";

test("the bench counts evidence that the first request shows, and only that", () => {
  const { dir, base, head } = createChange(
    { "a.js": "start();\n", "helper.js": "function roundDown(x) {\n  return x | 0;\n}\n", "far.js": numberedFile(9) },
    { "a.js": "roundDown(1);\n" },
  );
  const range = (path, end_line) => ({ path, start_line: 1, end_line });
  const evidence = [range("helper.js", 6), range("helper.js", 7), range("far.js", 1)];
  const manifest = join(tempDir(), "cases.jsonl");
  writeFileSync(manifest, JSON.stringify({ id: "one", repo: basename(dir), base, head, evidence }));
  const args = ["bench/evidence.ts", "--manifest", manifest, "--repos", dirname(dir)];
  expect(execFileSync(process.execPath, args, { env: bareEnv, encoding: "utf8" })).toMatch(/All \| 1 of 3 \(33%\)/);
});
