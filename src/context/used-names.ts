import { remember } from "./cache.ts";
import type { Focus } from "./focus.ts";
import { type Mention, mentionsIn } from "./names.ts";
import { around, linesOf, unitAt } from "./outline.ts";

export interface UsedName extends Mention {
  /** How much the change hangs on this name, from 0 to 1. */
  interest: number;
  /** Whether an added or removed line has it, and not just a line near one. */
  isEdited: boolean;
}

const NEARBY_LINES = 25;

/** The distance to the nearest edit, of each line near one in the same function. */
function nearbyLines({ outline, edits }: Focus): Map<number, number> {
  const distances = new Map<number, number>();
  for (const edited of new Set(edits.map(({ newLine }) => newLine))) {
    const unit = unitAt(outline, edited, Infinity);
    for (const line of unit?.kind === "function" ? linesOf(around(edited, NEARBY_LINES, unit)) : []) {
      distances.set(line, Math.min(Math.abs(line - edited), distances.get(line) ?? Infinity));
    }
  }
  return distances;
}

/** The names in and near a file's edits. One that the change starts or stops using counts most. */
export function usedNames(focus: Focus): UsedName[] {
  const names = new Map<string, UsedName>();
  function note(text: string, interestOf: (name: string) => number, isEdited: boolean): void {
    for (const mention of mentionsIn(text)) {
      const used = remember(names, mention.name, () => ({ ...mention, interest: 0, isEdited }));
      used.interest = Math.max(used.interest, interestOf(mention.name));
      used.isCall ||= mention.isCall;
      used.isMember &&= mention.isMember;
    }
  }
  const namesOn = (side: string): Set<string> =>
    new Set(focus.edits.flatMap(({ mark, text }) => (mark === side ? mentionsIn(text).map(({ name }) => name) : [])));
  const [added, removed] = [namesOn("+"), namesOn("-")];
  const interestOf = (name: string): number => (added.has(name) ? (removed.has(name) ? 0.7 : 1) : 0.8);
  for (const { text } of focus.edits) note(text, interestOf, true);
  for (const [line, distance] of nearbyLines(focus)) {
    note(focus.lines[line - 1] ?? "", () => 0.5 - (0.25 * distance) / NEARBY_LINES, false);
  }
  return [...names.values()];
}
