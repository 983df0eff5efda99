import type { Change } from "../change/change.ts";
import type { Candidate } from "../report/report.ts";
import { truncate } from "../support/text.ts";

const MAX_QUOTE = 500;
const MAX_NAMED = 5;

/** What a check says, before it has a place. */
export type Remark = Pick<Candidate, "severity" | "category" | "title" | "message" | "fix"> & { check: string };

export function listed(items: (string | number)[]): string {
  const rest = items.length - MAX_NAMED;
  return items.slice(0, MAX_NAMED).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** One finding for all the lines of a file that a remark applies to. It stands on the first and names the others. */
export async function findingAt(
  change: Change,
  path: string,
  lines: number[],
  remark: Remark,
  side: Candidate["side"] = "RIGHT",
): Promise<Candidate> {
  const [line = 1, ...others] = new Set(lines);
  const quote = truncate((await change.sources.lines(path, side))?.[line - 1] ?? "", MAX_QUOTE);
  const also = others.length > 0 ? ` Also on ${others.length > 1 ? "lines" : "line"} ${listed(others)}.` : "";
  return change.secrets.maskAll({ ...remark, message: remark.message + also, path, line, side, quote });
}
