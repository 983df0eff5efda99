import type { Scope } from "../change/scope.ts";
import { readConfigFile } from "../config/config-file.ts";
import { type RawSettings, resolveSettings } from "../config/resolve.ts";
import type { Settings } from "../config/settings.ts";
import type { Report } from "../report/report.ts";
import { withFault } from "../report/verdict.ts";
import type { Progress, ReviewResult } from "../review/request.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { describeError } from "../support/errors.ts";
import type { Api } from "./api.ts";

/** What every piece of work on GitHub is given. */
export interface Run {
  api: Api;
  cwd: string;
  given: RawSettings;
  /** False under dry-run and in a shard. */
  post: boolean;
  secrets: Secrets;
  /** Ends the review. GitHub may still be called afterwards, to publish what was found. */
  signal: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** What went wrong without making the review incomplete. */
  warnings: Set<string>;
  /** The workflow run's page, which shows the job summary. */
  runUrl?: string;
  /** Set where GitHub withholds secrets and write access by design: what to tell the reader if there is no key. */
  withheldKey?: string;
  /** Stands in for the review when shards have done it. */
  merge?: (head: string, settings: Settings) => Promise<ReviewResult>;
}

export interface Published extends ReviewResult {
  reviewUrl?: string;
  /** The reviewed repository's page. */
  repoUrl?: string;
}

/** What a front end needs of any run, also of one that reviewed nothing. */
export type Outcome = Pick<Published, "report"> & Partial<Published>;

export async function settingsOf({ given }: Run, scope: Scope): Promise<Settings> {
  return resolveSettings(given, await readConfigFile(scope.ruleFiles));
}

export function failed({ secrets }: Pick<Run, "secrets">, error: unknown, report?: Report): Report {
  return withFault(secrets.mask(describeError(error)), report);
}

export function withWarnings({ warnings, secrets }: Pick<Run, "warnings" | "secrets">, report: Report): Report {
  return { ...report, notes: [...new Set([...report.notes, ...[...warnings].map((text) => secrets.mask(text))])] };
}
