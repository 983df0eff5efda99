import * as z from "zod";
import { reportSchema } from "../report/schema.ts";
import { memorySchema } from "../review/memory-schema.ts";

const objectId = z.string().regex(/^[0-9a-f]{40,64}$/);
const objects = z.record(z.string().regex(/^[0-9a-f]{2}\/[0-9a-f]+$/), z.string());
export const treeSchema = z.object({ tree: objectId, objects, memory: memorySchema });
export const lastSchema = z.object({
  report: reportSchema,
  /** The flags that shaped the review, of those that a repository's file may set. */
  given: z.record(z.string(), z.unknown()),
  pull: z.object({ repo: z.string(), number: z.number() }).optional(),
  local: z
    .object({
      selection: z.object({
        kind: z.enum(["change", "audit"]),
        paths: z.array(z.string()),
        base: z.string().optional(),
        head: z.string().optional(),
        staged: z.boolean().optional(),
        pinnedBase: objectId.optional(),
        followsOn: z.boolean().optional(),
      }),
      branch: z.string().optional(),
      base: objectId,
      head: objectId,
      objects,
    })
    .optional(),
});

export type ReviewedTree = z.infer<typeof treeSchema>;
export type LastReview = z.infer<typeof lastSchema>;
