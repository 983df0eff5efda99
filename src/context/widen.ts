import type { Focus, Snippet } from "./focus.ts";
import { around, enclosing, opening, sizeOf, unitAt, withPreamble } from "./outline.ts";

const MAX_WHOLE_LINES = 150;
const SIGNATURE_LINES = 4;
const NEAR = 12;
const FAR = 35;
const SMALL_FILE_LINES = 250;

/** Each edit's function. What is nearest is offered apart, for when the whole does not fit. */
export function widen({ path, lines, outline, edits, weight }: Focus): Snippet[] {
  const snippets: Snippet[] = [];
  let reached = 0;
  for (const { newLine: line } of edits) {
    if (line <= reached) continue;
    const holder = enclosing(outline, line).find(({ kind }) => kind === "function");
    const unit = unitAt(outline, line, MAX_WHOLE_LINES);
    const bounds = holder ?? unit ?? { start: 1, end: lines.length };
    reached = Math.min(line + 3, bounds.end);
    const offer = (worth: number, ...spans: Snippet["spans"]): number =>
      snippets.push({ path, spans, worth: worth * weight });
    if (holder) offer(1.5, around(line, NEAR, holder), opening(holder, SIGNATURE_LINES));
    else offer(0.3, around(line, NEAR, bounds));
    if (unit) offer(holder ? 1.5 : 0.5, withPreamble(unit, lines));
    if (holder && sizeOf(holder) > FAR) offer(0.6, around(line, FAR, holder));
  }
  // What a change forgot is often in a neighbour that shares no name with it.
  const first = outline[0];
  if (first && edits.length > 0 && lines.length <= SMALL_FILE_LINES) {
    snippets.push({ path, spans: [{ start: first.start, end: lines.length }], worth: 0.5 * weight });
  }
  return snippets;
}
