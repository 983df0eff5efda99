import type { Codebase } from "../context/codebase.ts";
import type { Candidate } from "../report/report.ts";
import { messageOf } from "../support/errors.ts";
import { collapseSpace } from "../support/text.ts";

/** A candidate with what its finder would have looked up to be sure of it. */
export type Suspicion = Candidate & { confirm?: string[] };

const MOST_LOOKUPS = 6;
const SHARED_CHARACTERS = 12_000;
const MOST_CHARACTERS_EACH = 6000;

/**
 * Does the finder's look-ups for the judge. Most of them only confirm a suspicion, and here that costs no round trip
 * and no second reading of the diff.
 */
export async function confirmations(codebase: Codebase, suspicions: Suspicion[]): Promise<string[]> {
  const queries = [...new Set(suspicions.flatMap(({ confirm = [] }) => confirm.filter((query) => query.trim())))].slice(
    0,
    MOST_LOOKUPS,
  );
  const room = Math.min(MOST_CHARACTERS_EACH, SHARED_CHARACTERS / queries.length);
  return Promise.all(
    queries.map(async (query) => {
      const answer = await (/^[\w$]+$/.test(query) ? codebase.symbol(query) : codebase.search(query)).catch(messageOf);
      const shown = answer.length > room ? `${answer.slice(0, answer.lastIndexOf("\n", room) + 1)}[cut]` : answer;
      return `# Looked up: ${collapseSpace(query)}\n${shown}`;
    }),
  );
}
