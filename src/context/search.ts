import type { Codebase } from "./codebase.ts";
import { find, ROOM, showHits } from "./hits.ts";
import { printable } from "./numbering.ts";
import { literalPattern, regexPattern } from "./pattern.ts";

export async function searchCode(codebase: Codebase, text: string, place?: string): Promise<string> {
  if (!text.trim() || /[\n\0]/.test(text)) throw new Error("Give a pattern of one line: each line is matched alone.");
  const regex = regexPattern(text);
  let found = await find(codebase, regex ?? literalPattern(text), place);
  // Code such as `items[0]` or `close()` compiles, but is meant as it stands.
  if (regex && found.files.length === 0 && /^[^\\|]*[$([+?*]/.test(text)) {
    found = await find(codebase, literalPattern(text), place);
  }
  const sections = await showHits(codebase, found, ROOM);
  return sections.join("\n\n") || `No matches${place ? ` in ${printable(place)}` : ""}.`;
}
