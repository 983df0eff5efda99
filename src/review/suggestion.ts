import { MASK } from "../secrets/secrets.ts";
import { splitLines } from "../support/text.ts";

const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? "";
const filled = (lines: string[]): string[] => lines.filter((line) => line.trim());

function reindent(lines: string[], replaced: string[]): string[] | undefined {
  const indents = filled(lines).map(indentOf);
  const originals = filled(replaced).map(indentOf);
  const [given = "", wanted = ""] = [indents[0], originals[0]];
  const foreign = wanted.startsWith("\t") ? " " : wanted ? "\t" : undefined;
  if (given === wanted) return indents.some((indent) => foreign && indent.startsWith(foreign)) ? undefined : lines;
  // With the same code, the new indentation is itself the fix.
  if (lines.map((line) => line.trim()).join() === replaced.map((line) => line.trim()).join()) return undefined;
  const isFlat = new Set(indents).size === 1 && new Set(originals).size === 1;
  // Another depth in the file's own style may be meant, as in Python. Only a lost or foreign indent is mended.
  const isMistake = given === "" || given[0] === foreign;
  return isFlat && isMistake ? lines.map((line) => (line.trim() ? wanted + line.trimStart() : "")) : undefined;
}

/** The suggestion as it can be applied to these lines with one click, or undefined if that would not be exact. */
export function exactSuggestion(
  suggestion: string,
  lines: string[],
  line: number,
  endLine: number,
): string | undefined {
  // Models fill optional fields with "", which would delete the lines.
  if (!suggestion.trim() || suggestion.includes(MASK)) return undefined;
  const replaced = lines.slice(line - 1, endLine);
  const result = reindent(splitLines(suggestion), replaced);
  if (!result || result.join("\n") === replaced.join("\n")) return undefined;
  if (suggestion.trim().startsWith("```") && !replaced[0]?.includes("```")) return undefined;
  // A suggestion that runs on into the neighbouring code would double that line.
  const repeats = (own?: string, original?: string, neighbour?: string): boolean =>
    own === neighbour && own !== original && /\w/.test(own ?? "");
  if (repeats(result[0], replaced[0], lines[line - 2]) || repeats(result.at(-1), replaced.at(-1), lines[endLine]))
    return undefined;
  return result.join("\n");
}
