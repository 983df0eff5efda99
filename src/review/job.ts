import type { Session } from "../agent/session.ts";
import type { Change } from "../change/change.ts";
import type { Evidence } from "../checks/evidence.ts";
import type { Rules } from "../config/rules.ts";
import type { Codebase } from "../context/codebase.ts";
import type { Candidate } from "../report/report.ts";
import type { Recall } from "./recall.ts";
import type { ReviewRequest } from "./request.ts";

/** What it takes to write a pass's task. */
export interface Material {
  request: ReviewRequest;
  change: Change;
  codebase: Codebase;
  recalled: Recall;
  /** Findings of earlier runs and of the checks, which the model must not repeat. */
  known: Candidate[];
  /** What tests and linters said. They run while the briefing is made. */
  evidence?: Promise<Evidence | undefined>;
}

/** What all the passes of one review share. */
export interface Job extends Material {
  rules: Rules;
  session: Session;
}
