import { best } from "./closeness.ts";
import { type Focus, type Snippet, surroundings } from "./focus.ts";
import { isKeyword, uses } from "./names.ts";
import { enclosing, holds, isComment } from "./outline.ts";
import { usedNames } from "./used-names.ts";

const MAX_NAMES = 20;
const MAX_USES = 8;

/** The words, in strings too, that the edits take away more often than they put back. */
function droppedWords({ edits }: Focus): string[] {
  const balance = new Map<string, number>();
  for (const { mark, text } of edits) {
    for (const word of text.match(/\b[A-Za-z_]\w{3,}/g) ?? []) {
      balance.set(word, (balance.get(word) ?? 0) + (mark === "+" ? 1 : -1));
    }
  }
  return [...balance].flatMap(([word, count]) => (count < 0 && !isKeyword(word) ? word : []));
}

/** Lines of a changed file that can fall out of step with its edits: they share a field, a variable or a dropped word. */
export function sharedState(focus: Focus): Snippet[] {
  const { path, lines, outline, edits, weight } = focus;
  const edited = new Set(edits.map(({ newLine }) => newLine));
  const functions = [...new Set([...edited].flatMap((line) => enclosing(outline, line)))].filter(
    ({ kind }) => kind === "function",
  );
  function offer(worth: number, isUse: (text: string, line: number) => boolean): Snippet[] {
    const found: number[] = [];
    for (let line = 1; line <= lines.length && found.length <= MAX_USES; line++) {
      if (!edited.has(line) && isUse(lines[line - 1] ?? "", line)) found.push(line);
    }
    const share = (worth * weight) / Math.sqrt(found.length);
    return found.length > MAX_USES
      ? []
      : found.map((line) => ({ path, spans: surroundings(focus, line), worth: share }));
  }

  const state = usedNames(focus).filter(({ isEdited, isCall }) => isEdited && !isCall);
  const sharers = best(state, ({ interest }) => interest, MAX_NAMES).flatMap(({ name, interest, isMember }) => {
    const isLocal = !isMember && !outline.some((known) => known.name === name && known.kind === "value");
    const inScope = (line: number): boolean => !isLocal || functions.some((scope) => holds(scope, line));
    return offer(0.5 * interest, (text, line) => uses(text, name) && inScope(line));
  });
  const dropped = droppedWords(focus);
  const leftovers = dropped.slice(0, MAX_NAMES).flatMap((word) => {
    const standsAlone = new RegExp(`\\b${word}\\b`);
    return offer(0.7 / dropped.length ** 0.25, (text) => standsAlone.test(text) && !isComment(text));
  });
  return [...sharers, ...leftovers];
}
