import type * as z from "zod";
import type { memorySchema } from "./memory-schema.ts";

export type Memory = z.infer<typeof memorySchema>;
export type Remembered = Memory["findings"][number];

export function emptyMemory(): Memory {
  return { version: 1, key: "", summary: "", files: [], pending: [], parts: [], findings: [] };
}

/** These findings stop counting and are never raised again. */
export function dismiss(memory: Memory, ids: Iterable<string>): Memory {
  const dismissed = new Set(ids);
  const findings = memory.findings.map((finding) =>
    finding.status === "open" && dismissed.has(finding.id) ? { ...finding, status: "dismissed" as const } : finding,
  );
  return { ...memory, findings };
}
