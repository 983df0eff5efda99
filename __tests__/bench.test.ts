import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { readCall } from "../bench/calls.ts";
import { ownTime, sequentialCalls, uncachedTokens } from "../bench/measure.ts";
import { listen, startProxy } from "../bench/proxy.ts";
import { git, prepare, withCheckout } from "../bench/repository.ts";
import { commentId, defectId, score } from "../bench/score.ts";

const root = mkdtempSync(join(tmpdir(), "bench-test-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));

describe("measuring", () => {
  const spans = fc.array(
    fc.tuple(fc.nat(30), fc.nat(10)).map(([start, length]) => ({ start, end: start + length + 1 })),
    { maxLength: 8 },
  );

  test("sequential calls are the longest chain that an exhaustive search finds", async () => {
    const longest = (calls, from) =>
      Math.max(0, ...calls.filter(({ start }) => start >= from).map(({ end }) => 1 + longest(calls, end)));
    await fc.assert(
      fc.property(spans, (calls) => sequentialCalls(calls) === longest(calls, 0)),
      { seed: 1 },
    );
  });

  test("own time is every moment with no call in flight", async () => {
    const moments = [...Array(50).keys()];
    const idle = (calls) => moments.filter((at) => !calls.some(({ start, end }) => start <= at && at < end)).length;
    await fc.assert(
      fc.property(spans, (calls) => ownTime({ start: 0, end: 50 }, calls) === idle(calls)),
      { seed: 1 },
    );
  });

  test("only a prefix of an earlier request to the same model counts as cached", () => {
    const call = (text, model = "a") => ({ model, prompt: [text], inputTokens: text.length });
    expect(uncachedTokens([call("Tabc"), call("Tabcde")])).toBe(6);
    expect(uncachedTokens([call("Tabc"), call("Txyz"), call("Tabcd")])).toBe(8);
    expect(uncachedTokens([call("Tabc"), call("Uabc")])).toBe(8);
    expect(uncachedTokens([call("Tabc"), call("Tabc", "b")])).toBe(8);
  });

  test("the proxy streams, adds the key and takes the endpoint's token counts", async () => {
    const received = Promise.withResolvers();
    const endpoint = await listen(async (_body, request, response) => {
      response.writeHead(200).write(`: ${request.url} ${request.headers.authorization}\n\n`);
      await received.promise;
      const choices = [{ delta: { content: "hi" } }];
      response.end(`data: ${JSON.stringify({ choices, usage: { prompt_tokens: 7 } })}\n\ndata: [DONE]\n\n`);
    });
    const proxy = await startProxy({ url: `${endpoint.url}/v1/`, key: "key" });
    try {
      const body = JSON.stringify({ messages: [{ role: "user", content: "x".repeat(400) }] });
      const chunks = [];
      for await (const chunk of (await fetch(`${proxy.url}/chat/completions`, { method: "POST", body })).body) {
        chunks.push(Buffer.from(chunk).toString());
        received.resolve();
      }
      expect(chunks[0]).toBe(": /v1/chat/completions Bearer key\n\n");
      expect(readCall(proxy.exchanges[0])).toMatchObject({ reply: "hi", inputTokens: 7, outputTokens: 1 });
      expect(readCall({ ...proxy.exchanges[0], reply: "" }).inputTokens).toBe(106);
    } finally {
      proxy.close();
      endpoint.close();
    }
  });
});

describe("matching", () => {
  const defects = [10, 50, 90].map((line) => ({ path: "a.ts", start_line: line, end_line: line + 2, text: "Wrong." }));
  const item = { id: "case", defects };
  const at = (line, more = {}) => ({ path: "a.ts", line, side: "RIGHT", text: "Bad.", overflow: false, ...more });

  test("without labels, a comment must be in the same file and near", () => {
    expect([4, 5, 17, 18].map((line) => score(item, [at(line)]).found)).toEqual([0, 1, 1, 0]);
    const comments = [at(10), at(11), at(50, { overflow: true }), at(90, { path: "b.ts" })];
    expect(score(item, comments)).toEqual({ comments: 3, overflow: 1, known: 3, found: 1, foundWithOverflow: 2 });
  });

  test("labels overrule position, and a root cause counts once", () => {
    const comments = [at(90), at(200), at(300)];
    const c = comments.map((comment) => commentId("case", comment));
    const d = defects.map((defect) => defectId("case", defect));
    const labels = new Map(
      [
        { id: d[0], sameAs: d[1] },
        { id: d[1], sameAs: d[0] },
        { id: d[2], trivia: true },
        { id: c[0], matches: [], real: true, trivia: true },
        { id: c[1], matches: [d[0]], real: true, sameAs: "c-another-reviewer" },
        { id: c[2], matches: [d[1]], real: true, sameAs: "c-another-reviewer" },
      ].map((label) => [label.id, label]),
    );
    const expected = { found: 2, causes: 1, causesFound: 1, real: 2, trivia: 1, duplicates: 1 };
    expect(score(item, comments, labels)).toMatchObject(expected);
    expect(() => score(item, [at(7)], labels)).toThrow("has no label");
  });
});

describe("a case", () => {
  const source = join(root, "shop");
  const change = { repo: "shop", base: "trunk", head: "" };
  const commit = async (message, files) => {
    for (const [path, text] of Object.entries(files)) writeFileSync(join(source, path), text);
    await git(source, ["add", "."]);
    await git(source, ["commit", "--no-gpg-sign", "-m", message]);
    return git(source, ["rev-parse", "HEAD"]);
  };

  beforeAll(async () => {
    mkdirSync(source);
    await git(source, ["init", "--initial-branch=trunk"]);
    await commit("Start", { "a.ts": "before", "big.bin": "small at first" });
    await git(source, ["branch", "topic"]);
    await commit("LATER on trunk", { "b.ts": "LATER" });
    await git(source, ["switch", "topic"]);
    change.head = await commit("Change a\n\nLATER edited body", { "a.ts": "const answer = 41;", "big.bin": "lost" });
    await commit("LATER fix", { "a.ts": "LATER" });
    const lost = await git(source, ["rev-parse", "HEAD:big.bin"]);
    rmSync(join(source, ".git", "objects", lost.slice(0, 2), lost.slice(2)), { force: true });
  });

  test("shows the merge base and the head, and nothing of any other commit", async () => {
    await withCheckout(await prepare(root, join(root, "work"), change), change.repo, async (cwd) => {
      expect(await git(cwd, ["log", "--all", "--format=%s"])).toBe("Change a\nInitial commit");
      expect(await git(cwd, ["cat-file", "--batch-all-objects", "--batch"])).not.toContain("LATER");
      expect(await git(cwd, ["diff", "--name-status", "main", "HEAD"])).toBe("M\ta.ts");
      expect(await git(cwd, ["status", "--porcelain"])).toBe("");
      expect(readdirSync(cwd).sort()).toEqual([".git", "a.ts"]);
    });
  });

  test("is run again only if it failed, and its sheet and the reviewer's arguments give nothing away", () => {
    const [manifest, cli, log] = ["cases.jsonl", "reviewer.cjs", "log"].map((name) => join(root, name));
    const location = { path: "a.ts", start_line: 1, end_line: 1 };
    writeFileSync(
      manifest,
      `\uFEFF${JSON.stringify({ id: "off-by-one", ...change, defect: "Not 42.", location })}\r\n`,
    );
    const bench = (verdict, ...flags) => {
      const report = { verdict, findings: [{ path: "a.ts", line: 1, title: "Wrong", message: "It is `41`." }] };
      const record = `fs.appendFileSync(${JSON.stringify(log)}, process.argv.join(" ") + "\\n")`;
      writeFileSync(cli, `const fs = require("fs"); ${record}; console.log(JSON.stringify(${JSON.stringify(report)}))`);
      const args = ["--manifest", manifest, "--repos", root, "--out", join(root, "out"), "--cli", cli, ...flags];
      return spawnSync(process.execPath, ["bench/main.ts", ...args], { encoding: "utf8" });
    };

    expect(bench("incomplete")).toMatchObject({ status: 1, stdout: expect.stringContaining("Not finished") });
    expect(bench("needs_attention").status).toBe(0);
    const { stdout } = bench("needs_attention");
    expect(stdout).toContain("| off-by-one | cline-review | 1 | 0 |");
    expect(stdout).not.toContain("Known defects");
    expect(readFileSync(log, "utf8").match(/--cwd/g)).toHaveLength(2);
    expect(readFileSync(log, "utf8")).not.toContain("off-by-one");

    const sheet = readFileSync(bench("clean", "--sheets", join(root, "sheets")).stdout.trim(), "utf8");
    expect(sheet).toMatch(/Not 42\.[\s\S]*### c-\w+ a\.ts:1\n\nWrong\. It is 41\.\n$/);
    expect(sheet).not.toContain("cline-review");
  });
});
