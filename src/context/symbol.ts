import { best } from "./closeness.ts";
import type { Codebase } from "./codebase.ts";
import { find, type Hits, ROOM, section, showHits, within } from "./hits.ts";
import { printable } from "./numbering.ts";
import { holds, withPreamble } from "./outline.ts";
import { literalPattern } from "./pattern.ts";
import { definedOn } from "./text-outline.ts";

const MAX_FILES_PARSED = 5;

/** Files that seem to define the name come first, and among them those that mention its owner. */
async function likelyDefiners(codebase: Codebase, paths: string[], name: string, owner?: string): Promise<string[]> {
  const scores = new Map<string, number>();
  for (const path of paths) {
    const lines = await codebase.lines(path);
    const defines = lines.some((line) => line.includes(name) && definedOn(line)?.name === name);
    scores.set(path, 2 * Number(defines) + Number(owner !== undefined && lines.some((line) => line.includes(owner))));
  }
  return best(scores, ([, score]) => score, MAX_FILES_PARSED).map(([path]) => path);
}

/** `place` says which definition is meant. Uses are sought everywhere. */
export async function showSymbol(codebase: Codebase, qualified: string, place = ""): Promise<string> {
  const [name, owner] = (qualified.replace(/[(<].*/s, "").match(/[\p{L}\p{N}_]+/gu) ?? []).reverse();
  if (!name) throw new Error("Give the name of a function, type or constant.");
  const pattern = literalPattern(name, true);
  const found = await find(codebase, pattern);
  const pathsOf = (files: Hits[]): string[] => files.map(({ path }) => path);
  const paths = pathsOf(found.files);
  // The definition of a much-used name may lie beyond the files that were read.
  if (found.isPartial && place) paths.push(...pathsOf((await find(codebase, pattern, place)).files));
  else if (found.isPartial) paths.push(...(await codebase.names.find(name, paths[0] ?? "")).definers);

  const sections: string[] = [];
  for (const path of await likelyDefiners(codebase, paths.filter(within(place)), name, owner)) {
    const { lines, outline } = await codebase.file(path);
    const spans = outline.filter((item) => item.name === name).map((item) => withPreamble(item, lines));
    if (spans.length > 0) sections.push(await section(codebase, path, spans));
    const hits = found.files.find((file) => file.path === path);
    if (hits) hits.lines = hits.lines.filter((line) => !spans.some((span) => holds(span, line)));
  }
  const defined = sections.join("\n\n") || `No definition of ${name} was found${place && ` in ${printable(place)}`}.`;
  const files = found.files.filter(({ lines }) => lines.length > 0);
  const mentions = await showHits(codebase, { ...found, files }, ROOM - defined.length);
  return [defined, mentions.length > 0 ? "Other mentions:" : "No other mentions.", ...mentions].join("\n\n");
}
