import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { parseHunks } from "../src/change/hunks.ts";
import { inlineComments } from "../src/github/anchors.ts";
import { parseCommand, saysIntended } from "../src/github/commands.ts";
import { marker, readMarker } from "../src/github/marker.ts";
import { startGitHub } from "./support/fake-github.ts";
import { changedFiles } from "./support/fake-github-git.ts";
import { checkAnchor } from "./support/fake-github-rules.ts";
import { createRepo, numberedFile } from "./support/repo.ts";

test("every anchor that is sent lies in a hunk, and one click only ever replaces the finding's own lines", async () => {
  const repo = createRepo({ "f.js": numberedFile(60) });
  const base = repo.git("rev-parse", "HEAD");
  const edit = fc.tuple(fc.nat(59), fc.nat(4), fc.nat(4));
  const place = fc.tuple(
    fc.constantFrom("f.js", "f.js", "ghost.js"),
    fc.constantFrom("LEFT", "RIGHT"),
    fc.nat(70),
    fc.nat(12),
  );
  let sent = 0;
  const property = fc.property(
    fc.array(edit, { maxLength: 5 }),
    fc.array(place, { minLength: 20, maxLength: 20 }),
    (edits, places) => {
      const lines = numberedFile(60).split("\n");
      for (const [at, removed, added] of edits) lines.splice(at, removed, ...Array(added).fill(`@@ -1 +${at} @@`));
      writeFileSync(join(repo.dir, "f.js"), lines.join("\n"));
      const files = changedFiles(repo.git, base, repo.commit());
      const findings = places.map(([path, side, line, more], id) => ({
        ...{ id: `${id}`, path, side, line, endLine: line + more, severity: "warning", category: "bug" },
        ...{ title: "Wrong", message: "It is.", fix: "Mend it.", suggestion: "mended();", quote: "" },
      }));
      const hunks = new Map(files.map(({ filename, patch }) => [filename, parseHunks(patch)]));
      const comments = inlineComments(findings, hunks, "cline-review");
      for (const { id, path, side, line, endLine } of findings) {
        const comment = comments.get(id);
        if (!comment) {
          expect(() => checkAnchor(files, { path, side, line })).toThrow();
          continue;
        }
        sent++;
        checkAnchor(files, comment);
        const isExact = side === "RIGHT" && (comment.start_line ?? comment.line) === line && comment.line === endLine;
        expect(comment.body.includes("```suggestion")).toBe(isExact);
      }
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 40 });
  expect(sent).toBeGreaterThan(100);
});

test.each([
  ["By design.", true],
  ["No, this is intended: the caller checks it.", true],
  ["**False positive**, the list is never empty", true],
  ["That’s intentional here", true],
  ["It isn't a bug. We round on purpose.", true],
  ["won't fix", true],
  ["Working as intended", true],
  ["> Is this safe?\r\nYes. It's deliberate", true],
  ["Is this by design?", false],
  ["is this intended", false],
  ["This is not intended.", false],
  ["Not a false positive!", false],
  ["I don't think that this is by design", false],
  ["Maybe intentional, I'll ask", false],
  ["This was intended to be temporary", false],
  ["The intended result is 3", false],
  ["That is unintended", false],
  ["Good catch, I did that on purpose while debugging", false],
  ["Fixed, works as intended now", false],
  ["> by design\n\nSays who", false],
  ['They called it "by design" once', false],
])("%j dismisses: %s", (reply, expected) => {
  expect(saysIntended(reply)).toBe(expected);
});

test.each([
  ["/review", { name: "review", full: false }],
  ["\r\n /Review  FULL\r\n", { name: "review", full: true }],
  ["/review please", { name: "review", full: false }],
  ["> a quote\n/ask why?\nAnd how?", { name: "ask", question: "why?\nAnd how?" }],
  ["/dismiss `ABCDEF12`, 0123456789ab: both are fine", { ids: ["abcdef12", "0123456789ab"], reason: "both are fine" }],
  ["/dismiss bad idea", { ids: [], reason: "bad idea" }],
  ["/reviewer", undefined],
  ["> /review", undefined],
  ["Try /review", undefined],
  ["By design.", undefined],
  [`${marker("reply", "other", "1")}\n/review`, undefined],
])("the comment %j is the command %j", (body, expected) => {
  expect(parseCommand(body, false)).toEqual(expected && expect.objectContaining(expected));
});

test("a marker counts only at the start, and another version's holds no data", () => {
  const line = marker("finding", "Second opinion", "abc", "fixed");
  expect(readMarker(`${line}\r\n\r\nText`)).toEqual({
    kind: "finding",
    name: "Second opinion",
    fields: ["abc", "fixed"],
  });
  expect(readMarker(`Quoting ${line}`)).toBeUndefined();
  expect(readMarker(line.replace(":1", ":2")).fields).toEqual([]);
});

test("the fake GitHub notices requests that break GitHub's schemas", async () => {
  const hub = await startGitHub({ files: { "a.js": "1\n" } });
  const pull = hub.openPull({ "a.js": "2\n" });
  const headers = { authorization: `token ${hub.token()}`, "x-github-api-version": "2022-11-28" };
  const post = async (path, body) =>
    (await fetch(hub.url + path, { method: "POST", headers, body: JSON.stringify(body) })).status;
  const review = (comment) =>
    post(`/repos/${hub.repo}/pulls/${pull.number}/reviews`, {
      ...{ event: "COMMENT", commit_id: pull.head, body: "Text" },
      comments: [{ path: "a.js", side: "RIGHT", line: 1, body: "Text", ...comment }],
    });
  expect([await review(), await review({ line: 2 }), await review({ line: "1" })]).toEqual([200, 422, 400]);
  expect(await post("/graphql", { query: "query { viewer { logn } }" })).toBe(400);
  expect(() => hub.close()).toThrow(/line must be integer.*Cannot query field "logn"/s);
});
