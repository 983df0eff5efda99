import type { Change, ChangedFile } from "../change/change.ts";
import { addedLines } from "../change/hunks.ts";
import { type Candidate, type Severity, severityRank } from "../report/report.ts";
import type { SecretHit } from "../secrets/secrets.ts";
import { findingAt } from "./finding.ts";
import { isProsePath, isTestPath } from "./paths.ts";

const COMMENT = /^\s*(#|\/\/|\*)/;

/** Tests, manuals and comments are full of made-up passwords. A token in a vendor's format deserves a look even there. */
function severityOf({ scope }: Change, path: string, hit: SecretHit, text: string): Severity {
  if (hit.isPassword) return isTestPath(path) || isProsePath(path) || COMMENT.test(text) ? "nit" : "blocker";
  if (!isTestPath(path)) return "blocker";
  return scope.kind === "audit" && hit.kind === "private key" ? "nit" : "warning";
}

export async function leakedSecrets(change: Change, file: ChangedFile): Promise<Candidate[]> {
  const { path, hunks, secretHits } = file;
  if (secretHits.length === 0) return [];
  const added = new Map(addedLines(hunks).map(({ newLine, text }) => [newLine, text]));
  const hits = secretHits
    .flatMap((hit) => {
      // A key that is replaced in place keeps its first line.
      for (let line = hit.line; line <= (hit.endLine ?? hit.line); line++) {
        const text = added.get(line);
        if (text !== undefined) return { line, kind: hit.kind, severity: severityOf(change, path, hit, text) };
      }
      return [];
    })
    .sort((a, b) => severityRank(a.severity) - severityRank(b.severity));
  const [worst] = hits;
  if (!worst) return [];
  const revoke = worst.severity === "blocker" ? "Revoke" : "If it is made up, dismiss this. Otherwise revoke";
  const lines = hits.map(({ line }) => line);
  return [
    await findingAt(change, path, lines, {
      check: "secret",
      severity: worst.severity,
      category: "security",
      title: `Secret in the code: ${worst.kind}`,
      message: "Anyone who can read the repository can use it, and it stays in the history after the line is removed.",
      fix: `${revoke} it, and read the new one from the environment or a secret store.`,
    }),
  ];
}
