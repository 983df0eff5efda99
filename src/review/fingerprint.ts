import type { FileDiff } from "../change/diff.ts";
import { diffLines } from "../change/hunks.ts";
import { digest } from "../support/text.ts";
import type { Span } from "./quote.ts";

// Too long to forge, since a known block is not shown to the model again.
const HASH_LENGTH = 16;
const MOST_BLOCKS = 80;

/** Runs of changed lines, ended by an unchanged or a blank one. The line before a run is part of its hash. */
function blocksOf({ hunks }: FileDiff): (Span & { hash: string })[] {
  const blocks: (Span & { text: string })[] = [];
  let [isOpen, before] = [false, ""];
  for (const { mark, text, newLine } of diffLines(hunks)) {
    const isChange = mark !== " " && text.trim() !== "";
    if (isChange && !isOpen) blocks.push({ line: newLine, endLine: newLine, text: before });
    const block = blocks.at(-1);
    if (isChange && block) Object.assign(block, { endLine: newLine, text: `${block.text}\n${mark}${text}` });
    [isOpen, before] = [isChange, text];
  }
  return blocks.map(({ text, ...span }) => ({ ...span, hash: digest(text, HASH_LENGTH) }));
}

/** The changed lines with one neighbour on each side. A rebase that touched a neighbour would have conflicted. */
function patchHash({ hunks, oldPath }: FileDiff): string {
  const kept = hunks.flatMap(({ lines }) =>
    lines.filter((_, index) => lines.slice(Math.max(0, index - 1), index + 2).some((line) => line[0] !== " ")),
  );
  return digest(`${oldPath}\n${kept.join("\n")}`, HASH_LENGTH);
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
    HASH_LENGTH,
  );
}

/**
 * The changed lines that the earlier fingerprint does not have in this order. Undefined if that is not the whole
 * story: a block was taken back and nothing stands in its place.
 */
export function newSince(before: string | undefined, file: FileDiff): Span[] | undefined {
  const known = before?.split(".")[3]?.match(new RegExp(`.{${HASH_LENGTH}}`, "g"));
  if (!known) return undefined;
  const fresh: Span[] = [];
  let [next, followsFresh] = [0, false];
  for (const block of blocksOf(file)) {
    const position = known.indexOf(block.hash, next);
    if (position > next && !followsFresh) return undefined;
    followsFresh = position < 0;
    if (followsFresh) fresh.push(block);
    else next = position + 1;
  }
  return fresh.length > 0 && (next === known.length || followsFresh) ? fresh : undefined;
}
