import * as z from "zod";
import type { PassResult } from "../agent/session.ts";
import { defineTool } from "../agent/tool.ts";
import { CATEGORIES, SEVERITIES, severityRank } from "../report/report.ts";
import { truncate } from "../support/text.ts";
import type { Suspicion } from "./confirmations.ts";
import { finderTask } from "./finder-task.ts";
import { ground } from "./ground.ts";
import type { Job } from "./job.ts";
import { type Partition, roleOf } from "./plan.ts";
import { systemPrompt } from "./prompts.ts";
import { lineNumber, readTools } from "./read-tools.ts";
import { withoutDuplicates } from "./select.ts";
import { pathsOf } from "./units.ts";

export interface Found extends Omit<PassResult, "text"> {
  /** Also those recorded before a failure. */
  candidates: Suspicion[];
  summary?: string;
}

const prose = z.string().trim().min(1);
const claimSchema = z.object({
  path: z.string(),
  line: lineNumber,
  end_line: z.coerce.number().int().optional(),
  side: z.enum(["RIGHT", "LEFT"]).optional().describe("LEFT for a removed line"),
  quote: prose.describe("The code at line..end_line, exactly"),
  severity: z.enum(SEVERITIES),
  category: z.enum(CATEGORIES),
  title: prose,
  message: prose,
  fix: prose,
  suggestion: z.string().optional().describe("Code that replaces line..end_line, only if that is the whole fix"),
  evidence: z
    .array(z.object({ path: z.string(), start_line: lineNumber, end_line: lineNumber }))
    .optional()
    .describe("The other lines that prove it, also ones you have not seen"),
  confirm: z
    .array(z.string())
    .optional()
    .describe("If it turns on unseen code: a name or regular expression or two to look up"),
});

export async function find(job: Job, partition: Partition, limit: number): Promise<Found> {
  const { units } = partition;
  const { change, request } = job;
  const recorded: Suspicion[] = [];
  let claims = 0;
  let summary: string | undefined;

  const record = defineTool({
    name: "record_finding",
    description: "Record one defect.",
    schema: claimSchema,
    async run(claim) {
      if (severityRank(claim.severity) > severityRank(request.settings.minSeverity))
        return "Left out: too minor for this repository.";
      const finding = { rank: claims++, ...(await ground(change, claim)) };
      recorded.push({ ...finding, confirm: claim.confirm });
      request.onProgress?.({ type: "finding", finding, judged: false });
      return "Recorded.";
    },
  });
  const submit = defineTool({
    name: "submit_review",
    description: "End the review.",
    schema: z.object({ summary: z.string() }),
    ends: true,
    run(input) {
      summary = truncate(input.summary.trim(), 700);
      return "Submitted.";
    },
  });

  const pass = change.scope.kind === "audit" ? "audit" : "finder";
  const { failure, overflowed } = await job.session.run({
    pass,
    role: roleOf(partition),
    system: systemPrompt(job.rules, pass, pathsOf(units)),
    task: await finderTask(job, units, limit),
    tools: [...readTools(change, job.codebase), record, submit],
  });
  return { candidates: withoutDuplicates(recorded), summary, failure, overflowed };
}
