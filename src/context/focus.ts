import { type DiffLine, diffLines, type Hunk } from "../change/hunks.ts";
import { closenessTo, weightOf } from "./closeness.ts";
import type { Codebase } from "./codebase.ts";
import { isComment, type Outline, type Span } from "./outline.ts";

/** Lines that could be shown, and how much a reviewer would miss them. */
export interface Snippet {
  path: string;
  spans: Span[];
  worth: number;
}

/** A changed file, as the start of look-ups. */
export interface Focus {
  path: string;
  lines: string[];
  outline: Outline;
  /** The added and removed lines that are code. */
  edits: DiffLine[];
  weight: number;
  closeness(path: string): number;
}

export async function focusOn(codebase: Codebase, path: string, hunks: Hunk[]): Promise<Focus> {
  const { lines, outline } = await codebase.file(path);
  const edits = [...diffLines(hunks).filter(({ mark, text }) => mark !== " " && /\S/.test(text) && !isComment(text))];
  return { path, lines, outline, edits, weight: weightOf(path), closeness: closenessTo(path, lines) };
}
