import type { Change, ChangedFile } from "../change/change.ts";
import { addedLines } from "../change/hunks.ts";
import type { Candidate, Severity } from "../report/report.ts";
import type { SecretHit } from "../secrets/secrets.ts";
import { findingAt } from "./finding.ts";
import { isProsePath, isTestPath } from "./paths.ts";

/** Tests and manuals are full of made-up passwords. A token in a vendor's format deserves a look even there. */
function severityOf(path: string, { isPassword }: SecretHit): Severity {
  if (isPassword) return isTestPath(path) || isProsePath(path) ? "nit" : "blocker";
  return isTestPath(path) ? "warning" : "blocker";
}

export async function leakedSecrets(change: Change, file: ChangedFile): Promise<Candidate[]> {
  if (file.secretHits.length === 0) return [];
  const added = new Set(addedLines(file.hunks).map(({ newLine }) => newLine));
  const hits = file.secretHits
    .flatMap((hit) => {
      // A key that is replaced in place keeps its first line.
      for (let line = hit.line; line <= (hit.endLine ?? hit.line); line++) if (added.has(line)) return { ...hit, line };
      return [];
    })
    .sort((a, b) => Number(a.isPassword ?? false) - Number(b.isPassword ?? false));
  const [worst] = hits;
  if (!worst) return [];
  const fixture = isTestPath(file.path)
    ? "If it was made for the tests alone, dismiss this. Otherwise revoke"
    : "Revoke";
  const lines = hits.map(({ line }) => line);
  return [
    await findingAt(change, file.path, lines, {
      check: "secret",
      severity: severityOf(file.path, worst),
      category: "security",
      title: `Secret in the code: ${worst.kind}`,
      message: "Anyone who can read the repository can use it, and it stays in the history after the line is removed.",
      fix: `${fixture} it, and read the new one from the environment or a secret store.`,
    }),
  ];
}
