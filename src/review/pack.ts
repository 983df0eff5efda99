import { gunzipSync, gzipSync } from "node:zlib";
import { severityRank } from "../report/report.ts";
import { truncate } from "../support/text.ts";
import { folderHash, patchPart } from "./fingerprint.ts";
import type { Memory } from "./memory.ts";
import { parseMemory } from "./memory-schema.ts";
import { foldersOf } from "./recall.ts";

const MOST_UNPACKED_BYTES = 32 * 1024 * 1024;

const encode = (memory: Memory): string => gzipSync(JSON.stringify(memory)).toString("base64url");

/** Keeps one hash for each folder at `depth` in which no file is pending. */
function fold(memory: Memory, depth: number): Memory {
  const unfinished = new Set(memory.pending.flatMap(foldersOf));
  const groups = Map.groupBy(memory.files, ([path]) =>
    foldersOf(path)
      .slice(depth)
      .find((folder) => !unfinished.has(folder)),
  );
  const files = [...groups].flatMap(([folder, members]): Memory["files"] =>
    folder && members.length > 1 && !members.some(([path]) => path.endsWith("/"))
      ? [[folder, folderHash(members)]]
      : members,
  );
  return { ...memory, files, pending: memory.pending.slice(0, 20) };
}

/** Ever smaller forms. Each can only make a later run review more, never less. */
function* smallerForms(whole: Memory): Generator<Memory> {
  yield whole;
  const findings = whole.findings
    .filter(({ status }) => status !== "fixed")
    .map((one) => ({
      ...one,
      suggestion: undefined,
      quote: truncate(one.quote, 200),
      message: truncate(one.message, 500),
      fix: truncate(one.fix, 250),
    }));
  const plain: Memory = { ...whole, findings, files: whole.files.map(([path, print]) => [path, patchPart(print)]) };
  yield { ...plain, findings: whole.findings, pending: whole.pending.slice(0, 20) };
  for (let depth = 8; depth >= 1; depth--) yield fold(plain, depth);

  // A finding is forgotten only together with its file, which is then reviewed again. Dismissals go last.
  const terse = findings
    .map((one) => ({
      ...one,
      quote: truncate(one.quote, 60),
      message: truncate(one.message, 120),
      fix: truncate(one.fix, 60),
    }))
    .sort(
      (a, b) =>
        Number(a.status === "open") - Number(b.status === "open") ||
        severityRank(a.severity) - severityRank(b.severity),
    );
  for (let kept = terse.length; ; kept = Math.floor(kept * 0.8)) {
    const forgotten = new Set(terse.slice(kept).map(({ path }) => path));
    const fewer = {
      ...plain,
      head: forgotten.size > 0 ? undefined : plain.head,
      findings: terse.slice(0, kept),
      files: plain.files.filter(([path]) => !forgotten.has(path)),
      pending: [...forgotten, ...plain.pending],
    };
    yield fold(fewer, 1);
    const folded = fold(fewer, 0);
    for (let files = folded.files.length; files > 0; files = Math.floor(files * 0.7))
      yield { ...folded, files: folded.files.slice(0, files) };
    yield { ...folded, files: [], parts: [], summary: "" };
    if (kept === 0) return;
  }
}

/** The memory as URL-safe text with a checksum, shrunk until it fits. */
export function packMemory(memory: Memory, maxBytes: number): string {
  let packed = "";
  for (const form of smallerForms(memory)) {
    packed = encode(form);
    if (packed.length <= maxBytes) break;
  }
  return packed;
}

export function unpackMemory(text: string): Memory | undefined {
  try {
    return parseMemory(
      JSON.parse(gunzipSync(Buffer.from(text, "base64url"), { maxOutputLength: MOST_UNPACKED_BYTES }).toString()),
    );
  } catch {
    return undefined;
  }
}
