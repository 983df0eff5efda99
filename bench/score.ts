import { z } from "zod";
import { type Case, type Defect, readJsonLines } from "./manifest.ts";
import { digest } from "./repository.ts";
import type { Comment } from "./reviewers.ts";

export const NEAR_LINES = 5;

const labelSchema = z
  .strictObject({
    id: z.string().regex(/^[cd]-/),
    matches: z.array(z.string()).optional(),
    real: z.boolean().optional(),
    trivia: z.boolean(),
    sameAs: z.string().nullish(),
    why: z.string().optional(),
  })
  .refine(({ id, matches, real }) => id.startsWith("d-") || (matches && real !== undefined), {
    message: "a comment's label needs matches and real",
  });

type Label = z.output<typeof labelSchema>;
export type Labels = Map<string, Label>;

export interface Score {
  comments: number;
  overflow: number;
  known: number;
  found: number;
  foundWithOverflow: number;
  /** These need labels. A cause is a group of known defects with one root cause that is not trivia. */
  causes?: number;
  causesFound?: number;
  real?: number;
  trivia?: number;
  duplicates?: number;
}

/** Ids follow from the content, so labels stay valid when another reviewer joins the table. */
export const commentId = (id: string, { path, line, text }: Comment): string => `c-${digest(id, path, line, text)}`;
export const defectId = (id: string, defect: Defect): string => `d-${digest(id, defect)}`;

export const readLabels = (files: string[]): Labels =>
  new Map(files.flatMap((file) => readJsonLines(file, labelSchema)).map((label) => [label.id, label]));

/** Only a comment's first line counts, as a reviewer that names ranges would otherwise match more. */
const isNear = (comment: Comment, defect: Defect): boolean =>
  comment.path === defect.path &&
  comment.line >= defect.start_line - NEAR_LINES &&
  comment.line <= defect.end_line + NEAR_LINES;

/** How many root causes are among these ids. `sameAs` joins two in either direction, and through others. */
function countCauses(ids: string[], labels: Labels): number {
  const parent = new Map<string, string>();
  const root = (id: string): string => (parent.has(id) ? root(parent.get(id) as string) : id);
  for (const { id, sameAs } of labels.values()) {
    if (sameAs && root(id) !== root(sameAs)) parent.set(root(id), root(sameAs));
  }
  return new Set(ids.map(root)).size;
}

export function score({ id, defects }: Pick<Case, "id" | "defects">, all: Comment[], labels?: Labels): Score {
  const labelOf = (key: string): Label => {
    const label = labels?.get(key);
    if (!label)
      throw new Error(`${key} of case ${id} has no label. Write the sheets again with --sheets and label it.`);
    const stray = label.matches?.find((match) => !defects.some((defect) => defectId(id, defect) === match));
    if (stray) throw new Error(`The label of ${key} names ${stray}, which is no known defect of case ${id}.`);
    return label;
  };
  const matches = (comment: Comment, defect: Defect): boolean =>
    labels ? !!labelOf(commentId(id, comment)).matches?.includes(defectId(id, defect)) : isNear(comment, defect);
  const foundBy = (comments: Comment[]): Defect[] => defects.filter((d) => comments.some((c) => matches(c, d)));

  const posted = all.filter((comment) => !comment.overflow);
  const counts = {
    comments: posted.length,
    overflow: all.length - posted.length,
    known: defects.length,
    found: foundBy(posted).length,
    foundWithOverflow: foundBy(all).length,
  };
  if (!labels) return counts;

  const causesAmong = (some: Defect[]): number => {
    const serious = some.map((defect) => defectId(id, defect)).filter((key) => !labelOf(key).trivia);
    return countCauses(serious, labels);
  };
  const ids = posted.map((comment) => commentId(id, comment));
  return {
    ...counts,
    causes: causesAmong(defects),
    causesFound: causesAmong(foundBy(all)),
    real: ids.map(labelOf).filter((label) => label.real && !label.trivia).length,
    trivia: ids.map(labelOf).filter((label) => label.trivia).length,
    duplicates: ids.length - countCauses(ids, labels),
  };
}
