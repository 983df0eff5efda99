import type { ChangedFile } from "../change/change.ts";
import type { Candidate } from "../report/report.ts";
import type { Recall } from "./recall.ts";

const MOST_LEADS = 12;
const MOST_LEAD_LINES = 80;

/** Changed files that share a name with the finding's code, and so may hold its fix. */
function filesNear(finding: Candidate, due: ChangedFile[]): ChangedFile[] {
  const paths = [finding, ...(finding.evidence ?? [])].map(({ path }) => path);
  const code = [finding.quote, ...(`${finding.title} ${finding.message} ${finding.fix}`.match(/`[^`]+`/g) ?? [])].join(
    " ",
  );
  const names = [
    ...new Set(code.match(/\b[A-Za-z_]\w{2,}(?=\()|\b\w*(?:[a-z][A-Z]|[A-Za-z]_)\w+|(?<=`)\w{4,}(?=`)/g)),
  ].filter((name) => !/^(for|while|switch|catch|function|func|return|require|undefined|null|true|false)$/.test(name));
  const mention = names.length > 0 ? new RegExp(`\\b(${names.join("|")})\\b`) : undefined;
  return due.filter(
    ({ path, hunks }) =>
      paths.includes(path) ||
      `${finding.message} ${finding.fix}`.includes(path) ||
      hunks.some(({ heading, lines }) => mention?.test(`${heading}\n${lines.join("\n")}`)),
  );
}

/** The lines pushed since a finding was judged that may have fixed it. */
export function leadsFor(finding: Candidate, { due, news }: Recall): NonNullable<Candidate["evidence"]> {
  const leads = filesNear(finding, due).flatMap((file) => {
    const spans =
      news.get(file.path) ??
      file.hunks.map(({ newStart, newCount }) => ({ line: newStart, endLine: newStart + newCount }));
    return spans.map(({ line, endLine }) => ({
      path: file.path,
      startLine: line,
      endLine: Math.min(endLine, line + MOST_LEAD_LINES),
    }));
  });
  return leads.sort((a, b) => Number(a.path === finding.path) - Number(b.path === finding.path)).slice(0, MOST_LEADS);
}
