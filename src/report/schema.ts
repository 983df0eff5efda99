// Apart from report.ts, so that a run that reads no report does not pay for building these.
import * as z from "zod";
import { CATEGORIES, SEVERITIES } from "./report.ts";

export const findingSchema = z.object({
  /** A hash of the path and the code, never of the model's wording. */
  id: z.string(),
  path: z.string(),
  line: z.number(),
  endLine: z.number().optional(),
  /** RIGHT counts lines in the head; LEFT counts removed lines in the base. */
  side: z.enum(["LEFT", "RIGHT"]),
  severity: z.enum(SEVERITIES),
  category: z.enum(CATEGORIES),
  title: z.string(),
  message: z.string(),
  fix: z.string(),
  /** Replaces the lines from `line` to `endLine`, whole. Empty deletes them. */
  suggestion: z.string().optional(),
  /** The code at those lines, masked. */
  quote: z.string(),
  evidence: z.array(z.object({ path: z.string(), startLine: z.number(), endLine: z.number() })).optional(),
  /** Its place in the finder's own order, worst first. It breaks ties under `max-comments`. */
  rank: z.number().optional(),
  /** The model-free check that found it. Absent if the model did. */
  check: z.string().optional(),
  /** An earlier run already reported it. */
  repeated: z.boolean().optional(),
  /** The judge did not get to it. It is shown as such, never gets an inline comment, and is not remembered. */
  unverified: z.boolean().optional(),
});

/** Why a review is not complete. */
const problemSchema = z.object({
  /** `withheld-key`: a fork or Dependabot run. `cost`: the cap. `fault`: anything else. */
  kind: z.enum(["fault", "cost", "withheld-key"]),
  message: z.string(),
});

export const reportSchema = z.object({
  version: z.literal(1),
  verdict: z.enum(["clean", "needs_attention", "has_blockers", "incomplete", "skipped"]),
  summary: z.string(),
  /** The open findings that get a comment, worst first. */
  findings: z.array(findingSchema),
  /** Open findings past `max-comments`. They count toward the verdict too. */
  overflow: z.array(findingSchema),
  fixed: z.array(findingSchema),
  dismissed: z.array(findingSchema),
  files: z.array(
    z.object({
      path: z.string(),
      status: z.enum(["reviewed", "unchanged", "skipped", "unreviewed"]),
      reason: z.string().optional(),
    }),
  ),
  usage: z.object({
    calls: z.number(),
    /** Includes the cached ones. */
    inputTokens: z.number(),
    cachedTokens: z.number(),
    outputTokens: z.number(),
    cost: z.number().nullable(),
  }),
  problems: z.array(problemSchema),
  /** One line each: cosmetic results, new files that were skipped, reports that could not be read. */
  notes: z.array(z.string()),
  kind: z.enum(["change", "audit"]),
  base: z.string().optional(),
  head: z.string().optional(),
  /** Absent when only the model-free checks ran. */
  model: z.string().optional(),
  failOn: z.enum(["never", ...SEVERITIES]),
  /** A shard's report carries its memory to the merge. */
  shard: z.object({ index: z.number(), total: z.number(), memory: z.unknown() }).optional(),
});
