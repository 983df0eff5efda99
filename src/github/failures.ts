import { messageOf } from "../support/errors.ts";
import { collapseSpace, truncate } from "../support/text.ts";
import type { Api } from "./api.ts";

const SETTLE_MILLISECONDS = 1000;

/** The HTTP status of a failed call. Octokit gives 500 where no answer came. */
export function statusOf(error: unknown): number | undefined {
  return (error as { status?: number } | undefined)?.status;
}

function isRateLimit(error: unknown): boolean {
  return statusOf(error) === 429 || /rate limit/i.test(messageOf(error));
}

export function isForbidden(error: unknown): boolean {
  return statusOf(error) === 403 && !isRateLimit(error);
}

/** For `.catch`: a 404 becomes undefined. */
export function ifMissing(error: unknown): undefined {
  if (statusOf(error) !== 404) throw error;
}

function adviceFor(error: unknown, permission: string): string {
  if (isRateLimit(error)) return "The rate limit did not lift within the timeout. Run again later.";
  if (statusOf(error) === 401) return "The GitHub token is wrong or has expired.";
  if (statusOf(error) === 403) return `Give the token the permission "${permission}".`;
  if (statusOf(error) === 404) return `Check that it exists and that the token has the permission "${permission}".`;
  return "Run again.";
}

/** A failed call in words: what was tried, GitHub's reason and the next step. */
export class GitHubError extends Error {
  readonly status: number | undefined;

  constructor(attempt: string, permission: string, cause: unknown) {
    const answered = (cause as { response?: { status: number } }).response?.status;
    const reason = truncate(collapseSpace(messageOf(cause).replace(/ - https?:\S+$/, "")), 400).replace(/\.$/, "");
    super(`Could not ${attempt}: ${reason}${answered ? ` (HTTP ${answered})` : ""}. ${adviceFor(cause, permission)}`, {
      cause,
    });
    this.status = statusOf(cause);
  }
}

/** For `.catch`: says what failed, and which permission the call needs. */
export function explain(attempt: string, permission: string): (error: unknown) => never {
  return (error) => {
    throw error instanceof GitHubError ? error : new GitHubError(attempt, permission, error);
  };
}

/** A 5xx or a lost answer may hide a write that took effect. It is tried again only after `look` found nothing. */
export async function writeOnce<T>(api: Api, write: () => Promise<T>, look: () => Promise<T | undefined>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await write();
    } catch (error) {
      if ((statusOf(error) ?? 0) < 500) throw error;
      await api.pause(SETTLE_MILLISECONDS);
      const written = await look();
      if (written !== undefined) return written;
      if (attempt === 2) throw error;
    }
  }
}
