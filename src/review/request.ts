import type { Session } from "../agent/session.ts";
import type { Change } from "../change/change.ts";
import type { Scope } from "../change/scope.ts";
import type { Settings } from "../config/settings.ts";
import type { Candidate, Report, Usage } from "../report/report.ts";
import type { Secrets } from "../secrets/secrets.ts";
import type { Memory } from "./memory.ts";

/** All text in it is masked but untrusted. */
export type Progress =
  | { type: "planned"; partitions: number; files: number; unchanged: number }
  | { type: "partition"; index: number; state: "reviewing" | "judging" | "done" | "failed"; paths: string[] }
  | { type: "tool"; tool: string; subject: string }
  | { type: "finding"; finding: Candidate; judged: boolean }
  | { type: "usage"; usage: Usage };

export interface ReviewRequest {
  scope: Scope;
  settings: Settings;
  secrets: Secrets;
  /** What the last run left. */
  memory?: Memory;
  /** Ends the run early with what was found so far. Its reason is an Error that says why. */
  signal: AbortSignal;
  /** Set for a fork or Dependabot run. If there then is no key, the review is skipped with this message. */
  withheldKey?: string;
  /** Lets several reviews share one cost cap. */
  session?: Session;
  onProgress?: (progress: Progress) => void;
}

export interface ReviewResult {
  report: Report;
  /** To be stored once the report has been delivered. */
  memory: Memory;
  /** The lines of journal.jsonl, masked. */
  journal: object[];
  /** Absent after a merge of shards. */
  change?: Change;
}
