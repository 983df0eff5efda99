import type { FileDiff } from "../change/diff.ts";
import { diffLines } from "../change/hunks.ts";
import { digest } from "../support/text.ts";
import type { Span } from "./quote.ts";

const BLOCK_HASH_LENGTH = 4;
const MOST_BLOCKS = 80;

/** Runs of changed lines, ended by an unchanged or a blank one. */
function blocksOf({ hunks }: FileDiff): (Span & { hash: string })[] {
  const blocks: (Span & { text: string })[] = [];
  let open: (typeof blocks)[number] | undefined;
  for (const { mark, text, newLine } of diffLines(hunks)) {
    if (mark === " " || !text.trim()) open = undefined;
    else {
      open ??= blocks[blocks.push({ line: newLine, endLine: newLine, text: "" }) - 1];
      if (open) Object.assign(open, { endLine: newLine, text: `${open.text}${mark}${text}\n` });
    }
  }
  return blocks.map(({ text, ...span }) => ({ ...span, hash: digest(text, BLOCK_HASH_LENGTH) }));
}

/** The changed lines with one neighbour on each side. A rebase that touched a neighbour would have conflicted. */
function patchHash({ hunks, oldPath }: FileDiff): string {
  const kept = hunks.flatMap(({ lines }) =>
    lines.filter((_, index) => lines.slice(Math.max(0, index - 1), index + 2).some((line) => line[0] !== " ")),
  );
  return digest(`${oldPath}\n${kept.join("\n")}`, 16);
}

/** PATCH.OLD_BLOB.NEW_BLOB.BLOCKS, without line numbers, so that it survives a rebase. All but the first may be dropped. */
export function fingerprintOf(file: FileDiff, withBlocks: boolean): string {
  const blocks = withBlocks ? blocksOf(file) : [];
  const hashes = blocks.length <= MOST_BLOCKS ? blocks.map(({ hash }) => hash).join("") : "";
  return [patchHash(file), file.oldBlob?.slice(0, 6), file.newBlob?.slice(0, 6), hashes].join(".");
}

export function patchPart(fingerprint: string): string {
  return fingerprint.split(".")[0] ?? "";
}

export function sameFile(before: string, now: string): boolean {
  const [[patchBefore, baseBefore, headBefore], [patch, base, head]] = [before.split("."), now.split(".")];
  // On the same base, another head is another change, even if the same lines only moved between like neighbours.
  return patchBefore === patch && (baseBefore !== base || headBefore === head);
}

/** One hash for many files, given as path and fingerprint. */
export function folderHash(files: [string, string][]): string {
  return digest(
    files
      .map(([path, fingerprint]) => `${path}\0${patchPart(fingerprint)}`)
      .sort()
      .join("\0"),
    16,
  );
}

/** The changed lines that the earlier fingerprint does not know. Undefined if it cannot tell. */
export function newSince(before: string | undefined, file: FileDiff): Span[] | undefined {
  const known = before?.split(".")[3]?.match(new RegExp(`.{${BLOCK_HASH_LENGTH}}`, "g"));
  if (!known) return undefined;
  const blocks = blocksOf(file);
  const fresh = blocks.filter(({ hash }) => !known.includes(hash));
  // Where a block was only taken back, what it leaves behind has to be read in full.
  return fresh.length > 0 && blocks.length - fresh.length >= known.length - fresh.length ? fresh : undefined;
}
