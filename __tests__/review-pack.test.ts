import { expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { fingerprintOf } from "../src/review/fingerprint.ts";
import { emptyMemory } from "../src/review/memory.ts";
import { packMemory, unpackMemory } from "../src/review/pack.ts";
import { recall } from "../src/review/recall.ts";
import { digest } from "../src/support/text.ts";

const fileOf = (path, text = path) => ({
  path,
  oldPath: path,
  hunks: [{ oldStart: 1, oldCount: 0, newStart: 1, newCount: 1, lines: [`+${text}`] }],
});
const dueIn = (files, memory) =>
  recall({ files, scope: { kind: "audit" } }, memory, "key", false).due.map(({ path }) => path);
const findingAt = (path, text, status = "open") => ({
  id: digest(path, 8),
  path,
  line: 1,
  side: "RIGHT",
  severity: "warning",
  category: "bug",
  title: text,
  message: text,
  fix: text,
  quote: text,
  status,
  digests: ["0"],
});

function memoryOf(files, reviewed = files.length, findings = []) {
  return {
    ...emptyMemory(),
    key: "key",
    files: files.slice(0, reviewed).map((file) => [file.path, fingerprintOf(file, false)]),
    pending: files.slice(reviewed).map(({ path }) => path),
    findings,
  };
}

const tree = (count) =>
  Array.from({ length: count }, (_, i) =>
    fileOf(`pkg${Math.floor(i / 500)}/dir${Math.floor(i / 10)}/${digest(`${i}`)}.js`),
  );

test("state survives a round trip, and any damage reads as no state or the same state", async () => {
  const text = fc.string({ unit: "grapheme" });
  const damage = fc.record({ at: fc.nat(), cut: fc.nat(20), insert: fc.string({ maxLength: 3 }) });
  await fc.assert(
    fc.property(fc.array(fc.tuple(text, text), { maxLength: 8 }), damage, (entries, { at, cut, insert }) => {
      const memory = memoryOf(
        entries.map(([path]) => fileOf(path)),
        undefined,
        entries.map(([path, words]) => findingAt(path, words)),
      );
      const packed = packMemory(memory, 30_000);
      expect(packed).toMatch(/^[\w-]+$/);
      expect(unpackMemory(packed)).toEqual(memory);
      const start = at % packed.length;
      expect([undefined, memory]).toContainEqual(
        unpackMemory(packed.slice(0, start) + insert + packed.slice(start + cut)),
      );
    }),
    { seed: 7, numRuns: 300 },
  );
});

test("past its budget the state is kept per folder, and an edit costs only its folder", () => {
  const files = tree(9000);
  const packed = packMemory(memoryOf(files), 30_000);
  expect(packed.length).toBeLessThanOrEqual(30_000);
  expect(dueIn(files, unpackMemory(packed))).toEqual([]);
  expect(dueIn(files.with(0, fileOf(files[0].path, "edited")), unpackMemory(packed))).toEqual(
    files.slice(0, 10).map(({ path }) => path),
  );
});

test("a half-done audit resumes exactly where it stopped", () => {
  const files = tree(9000);
  expect(dueIn(files, unpackMemory(packMemory(memoryOf(files, 4505), 20_000)))).toHaveLength(9000 - 4505);
});

test("however small the budget, it fits, and neither a pending file nor a forgotten finding counts as reviewed", async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 400, max: 8000 }), fc.nat(600), fc.nat(120), (budget, reviewed, count) => {
      const files = tree(600);
      const findings = files.slice(0, Math.min(count, reviewed)).map(({ path }) => findingAt(path, digest(path, 64)));
      const packed = packMemory(memoryOf(files, reviewed, findings), budget);
      expect(packed.length).toBeLessThanOrEqual(budget);
      const memory = unpackMemory(packed);
      const forgotten = findings.filter(({ id }) => !memory.findings.some((kept) => kept.id === id));
      expect(dueIn(files, memory)).toEqual(
        expect.arrayContaining([...forgotten, ...files.slice(reviewed)].map(({ path }) => path)),
      );
    }),
    { seed: 11, numRuns: 25 },
  );
});
