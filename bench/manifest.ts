import { readFileSync } from "node:fs";
import { z } from "zod";

const lines = z.object({
  path: z.string(),
  start_line: z.number(),
  end_line: z.number(),
  side: z.enum(["LEFT", "RIGHT"]).default("RIGHT"),
});
const comments = z.array(lines.extend({ text: z.string() })).default([]);

const caseSchema = z
  .object({
    id: z.string().regex(/^\w[\w.-]*$/, "use letters, digits, dots and dashes"),
    repo: z.string(),
    base: z.string(),
    head: z.string(),
    defect: z.string().optional(),
    location: lines.optional(),
    valid: comments,
    invalid: comments,
  })
  .refine((row) => !row.defect === !row.location, "give both defect and location, or neither")
  .transform(({ defect, location, valid, ...change }) => ({
    ...change,
    defects: defect && location ? [{ ...location, text: defect }, ...valid] : valid,
  }));

export type Case = z.output<typeof caseSchema>;
export type Defect = Case["defects"][number];

export function readJsonLines<T>(file: string, schema: z.ZodType<T>): T[] {
  return readFileSync(file, "utf8")
    .split("\n")
    .flatMap((line, index) => {
      try {
        return line.trim() ? [schema.parse(JSON.parse(line.trim()))] : [];
      } catch (error) {
        const cause = error instanceof z.ZodError ? z.prettifyError(error) : String(error);
        throw new Error(`${file}, line ${index + 1}: ${cause}`);
      }
    });
}

export function readCases(manifests: string[], only?: string): Case[] {
  const cases = manifests.flatMap((file) => readJsonLines(file, caseSchema));
  const ids = cases.map(({ id }) => id);
  const repeated = ids.find((id, index) => ids.indexOf(id) !== index);
  if (repeated) throw new Error(`Two cases are named ${repeated}. Give each its own id.`);
  const wanted = only?.split(/[\s,]+/).filter(Boolean) ?? ids;
  const unknown = wanted.filter((id) => !ids.includes(id));
  if (unknown.length > 0) throw new Error(`No case is named ${unknown.join(", ")}. There are: ${ids.join(", ")}.`);
  return cases.filter(({ id }) => wanted.includes(id));
}
