import type { Case } from "./manifest.ts";
import { BASE, HEAD } from "./repository.ts";
import type { Comment } from "./reviewers.ts";
import { commentId, defectId } from "./score.ts";

const INSTRUCTIONS = `Check each known defect and each comment against the code. Then write one line of JSON for each:

    {"id": "d-...", "trivia": false, "sameAs": null}
    {"id": "c-...", "matches": ["d-..."], "real": true, "trivia": false, "sameAs": null, "why": "..."}

- matches: the known defects whose failure the comment describes, wherever it stands. Being near is not enough.
- real: the comment is true of this change and worth fixing, whether or not it matches a known defect.
- trivia: style, naming, or general advice that names no failure.
- sameAs: another defect (for a defect) or another comment (for a comment) with the same root cause.`;

/** The comments are in the order of their ids, which are hashes: a shuffle that says nothing of who wrote them. */
export function sheet({ id, defects }: Pick<Case, "id" | "defects">, comments: Comment[], repository: string): string {
  const known = defects.map((d) => `### ${defectId(id, d)} ${d.path}:${d.start_line}-${d.end_line}\n\n${d.text}`);
  const said = comments.map(
    (c) => `### ${commentId(id, c)} ${c.path}:${c.line}${c.side === "LEFT" ? " (before the change)" : ""}\n\n${c.text}`,
  );
  const sections = [
    `# ${id}`,
    `The change: \`git -C "${repository}" diff ${BASE} ${HEAD}\`. A file: \`git -C "${repository}" show ${HEAD}:PATH\`.`,
    INSTRUCTIONS,
    "## Known defects",
    known.join("\n\n") || "None.",
    "## Comments",
    [...new Set(said)].sort().join("\n\n") || "None.",
  ];
  return `${sections.join("\n\n")}\n`;
}
