import * as z from "zod";
import { findingSchema } from "../report/schema.ts";

const rememberedSchema = findingSchema.extend({
  status: z.enum(["open", "fixed", "dismissed"]),
  /** Hashes of the finding's lines and then of each piece of evidence, by which they are found after a move. */
  digests: z.array(z.string()),
  /** Its code changed and the judge has not yet looked again. */
  stale: z.boolean().optional(),
  /** Until then: the lines pushed since, in the files that may hold its fix. */
  leads: findingSchema.shape.evidence,
});

export const memorySchema = z.object({
  version: z.literal(1),
  /** A hash of the model, prompts and settings that the files were reviewed under. */
  key: z.string(),
  /** The last commit or tree that was reviewed in full. */
  head: z.string().optional(),
  summary: z.string(),
  /** Each reviewed file's fingerprint. A path that ends in "/" stands for all that is below it. */
  files: z.array(z.tuple([z.string(), z.string()])),
  /** Files still to be reviewed, which keep their folders from being folded. */
  pending: z.array(z.string()),
  /** The finished parts of files that were split and not finished. */
  parts: z.array(z.string()),
  findings: z.array(rememberedSchema),
});

/** Unreadable state means a full review, never a failure. */
export function parseMemory(value: unknown): z.infer<typeof memorySchema> | undefined {
  return memorySchema.safeParse(value).data;
}
