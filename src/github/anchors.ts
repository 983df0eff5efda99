import { type Hunk, parseHunks, withinOneHunk } from "../change/hunks.ts";
import { renderComment } from "../report/comment.ts";
import type { Finding, Side } from "../report/report.ts";
import type { Api } from "./api.ts";
import { explain } from "./failures.ts";
import { fits, marker } from "./marker.ts";

export interface InlineComment {
  path: string;
  body: string;
  side: Side;
  line: number;
  start_side?: Side;
  start_line?: number;
}

// Reviews of 30 comments have been seen to fail after they took effect.
const MAX_INLINE_COMMENTS = 20;

/** GitHub's own hunks of these files, which alone say where it takes a comment. A large file has none. */
export async function readHunks(api: Api, number: number, paths: Set<string>): Promise<Map<string, Hunk[]>> {
  const hunks = new Map<string, Hunk[]>();
  if (paths.size === 0) return hunks;
  await api.octokit
    .paginate(api.octokit.rest.pulls.listFiles, { ...api.repo, pull_number: number, per_page: 100 }, (page, done) => {
      for (const { filename, patch } of page.data)
        if (paths.has(filename)) hunks.set(filename, parseHunks(patch ?? ""));
      if (hunks.size === paths.size) done();
      return [];
    })
    .catch(explain("read the pull request's files", "pull-requests: read"));
  return hunks;
}

/** The first run of the finding's lines that lies in one hunk. */
function clip({ side, line, endLine = line }: Finding, hunks: Hunk[]): [number, number] | undefined {
  let first = line;
  while (first <= endLine && !withinOneHunk(hunks, side, first)) first++;
  if (first > endLine) return undefined;
  let last = first;
  while (last < endLine && withinOneHunk(hunks, side, first, last + 1)) last++;
  return [first, last];
}

function inlineComment(finding: Finding, hunks: Hunk[], name: string): InlineComment | undefined {
  const [first, last] = clip(finding, hunks) ?? [];
  if (!first || !last) return undefined;
  const { path, side } = finding;
  // One click replaces exactly the commented lines, so they must be those that the suggestion was written for.
  const oneClick = side === "RIGHT" && first === finding.line && last === (finding.endLine ?? finding.line);
  const body = `${marker("finding", name, finding.id)}\n\n${renderComment(finding, { oneClick })}`;
  if (!fits(body)) return undefined;
  return { path, body, side, line: last, ...(first < last && { start_side: side, start_line: first }) };
}

/** The comments that GitHub will take, by their finding's id. One bad anchor would sink the whole review. */
export function inlineComments(
  findings: Finding[],
  hunks: Map<string, Hunk[]>,
  name: string,
): Map<string, InlineComment> {
  const anchored = findings.flatMap((finding): [string, InlineComment][] => {
    const comment = inlineComment(finding, hunks.get(finding.path) ?? [], name);
    return comment ? [[finding.id, comment]] : [];
  });
  return new Map(anchored.slice(0, MAX_INLINE_COMMENTS));
}
