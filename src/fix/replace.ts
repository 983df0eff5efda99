import { isUtf8 } from "node:buffer";
import { MASK } from "../secrets/secrets.ts";

/** `raw` holds one character for each byte, so that bytes which are not UTF-8 survive. */
interface Line {
  raw: string;
  end: string;
  /** As the model was shown it. */
  text: string;
}

const BOM = "\xEF\xBB\xBF";
const UNREADABLE = "\uFFFD";

const shown = (raw: string): string => Buffer.from(raw, "latin1").toString();
const withLineFeeds = (text: string): string => text.replaceAll("\r\n", "\n");
const occurrences = (text: string, part: string): number => text.split(part).length - 1;

/** The last line has no end, and is empty in a file that ends with one. */
function parseLines(raw: string): Line[] {
  const parts = raw.split(/(\r?\n)/);
  return parts.flatMap((part, index) =>
    index % 2 ? [] : { raw: part, end: parts[index + 1] ?? "", text: shown(part) },
  );
}

function locate(content: string, oldText: string): number {
  const start = oldText ? content.indexOf(oldText) : -1;
  if (start < 0) {
    throw new Error(
      oldText.includes(MASK)
        ? "old_text holds a masked secret. Edit around it."
        : "old_text is not in the file. Copy it exactly, without line numbers, and mind your earlier edits.",
    );
  }
  if (content.includes(oldText, start + 1)) throw new Error("old_text stands in the file more than once. Add a line.");
  return start;
}

/** For a file in another encoding: gives each stretch outside ASCII the bytes that it had in the replaced lines. */
function encoderFrom(replaced: Line[], written: string[]): (text: string) => string {
  const stretches = Map.groupBy(
    replaced.flatMap(({ raw }) => raw.match(/[\x80-\xff]+/g) ?? []),
    shown,
  );
  const wanted = Map.groupBy(written.join("\n").match(/\P{ASCII}+/gu) ?? [], (stretch) => stretch);
  for (const [stretch, uses] of wanted) {
    const known = stretches.get(stretch) ?? [];
    if (known.length !== uses.length && new Set(known).size !== 1) {
      throw new Error("The file is not UTF-8. Keep its characters outside ASCII as they are, and add none.");
    }
  }
  return (text) =>
    text.replace(/\P{ASCII}+/gu, (stretch) => {
      const known = stretches.get(stretch) ?? [];
      return (known.length > 1 ? known.shift() : known[0]) ?? UNREADABLE;
    });
}

/** Lines that stay keep their bytes and their own line end. */
function rewrite(old: Line[], texts: string[], isUnicode: boolean, usualEnd: string): string {
  const spare = Map.groupBy(old, ({ text }) => text);
  const kept = texts.map((text) => spare.get(text)?.shift());
  const replaced = [...spare.values()].flat().sort((a, b) => old.indexOf(a) - old.indexOf(b));
  const written = texts.filter((_, index) => !kept[index]);
  const encode = isUnicode ? (text: string) => Buffer.from(text).toString("latin1") : encoderFrom(replaced, written);
  return texts
    .map((text, index) => {
      const end = index === texts.length - 1 ? old.at(-1)?.end : kept[index]?.end || usualEnd;
      return `${kept[index]?.raw ?? encode(text)}${end}`;
    })
    .join("");
}

/** Replaces text as a model sees it (decoded, with line feeds and no BOM) and leaves every other byte alone. */
export function replaceOnce(file: Buffer, oldText: string, newText: string): Buffer {
  const whole = file.toString("latin1");
  const bom = whole.startsWith(BOM) ? BOM : "";
  const lines = parseLines(whole.slice(bom.length));
  const content = lines.map(({ text }) => text).join("\n");
  const start = locate(content, withLineFeeds(oldText));
  const [before, after] = [content.slice(0, start), content.slice(start + withLineFeeds(oldText).length)];
  const result = before + withLineFeeds(newText) + after;
  if (result === content) throw new Error("new_text is the same as old_text.");
  if (occurrences(result, MASK) > occurrences(content, MASK)) {
    throw new Error("new_text holds a masked secret, which would overwrite the real value. Edit around it.");
  }

  const [first, following] = [occurrences(before, "\n"), occurrences(after, "\n")];
  const last = lines.length - following;
  const texts = result.split("\n");
  const usualEnd = lines[first]?.end || lines[first - 1]?.end || "\n";
  const middle = rewrite(
    lines.slice(first, last),
    texts.slice(first, texts.length - following),
    isUtf8(file),
    usualEnd,
  );
  const untouched = (part: Line[]): string => part.map(({ raw, end }) => raw + end).join("");
  return Buffer.from(bom + untouched(lines.slice(0, first)) + middle + untouched(lines.slice(last)), "latin1");
}
