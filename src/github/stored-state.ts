import { isDeepStrictEqual } from "node:util";
import type * as z from "zod";
import type { Report } from "../report/report.ts";
import { reportSchema } from "../report/schema.ts";
import type { Memory } from "../review/memory.ts";
import { packMemory, unpackMemory } from "../review/pack.ts";
import { truncate } from "../support/text.ts";
import { MAX_MEMORY_BYTES, marker, readMarker } from "./marker.ts";

const MAX_PROBLEMS = 3;

/** How the last run ended, so that a dismissal can restate its summary without making it look more complete. */
const outcomeSchema = reportSchema.pick({ base: true, head: true, model: true, problems: true });

export interface StoredState {
  memory?: Memory;
  outcome?: z.infer<typeof outcomeSchema>;
}

export function summaryMarker(name: string, { base, head, model, problems }: Report, memory?: Memory): string {
  const faultsFirst = problems.toSorted((a, b) => Number(b.kind === "fault") - Number(a.kind === "fault"));
  const kept = faultsFirst
    .slice(0, MAX_PROBLEMS)
    .map(({ kind, message }) => ({ kind, message: truncate(message, 400) }));
  const outcome = Buffer.from(JSON.stringify({ base, head, model, problems: kept })).toString("base64url");
  if (!memory) return marker("summary", name, outcome);
  // Whatever is stored has been reported.
  const findings = memory.findings.map((finding) => ({ ...finding, repeated: true }));
  return marker("summary", name, outcome, packMemory({ ...memory, findings }, MAX_MEMORY_BYTES));
}

function readOutcome(field: string): StoredState["outcome"] {
  try {
    return outcomeSchema.parse(JSON.parse(Buffer.from(field, "base64url").toString()));
  } catch {
    return undefined;
  }
}

export function readStoredState([outcome = "", memory = ""]: string[]): StoredState {
  return { outcome: readOutcome(outcome), memory: unpackMemory(memory) };
}

export function holdSameState(...bodies: [string, string]): boolean {
  const [one, other] = bodies.map((body) => readStoredState(readMarker(body)?.fields ?? []));
  return isDeepStrictEqual(one, other);
}
