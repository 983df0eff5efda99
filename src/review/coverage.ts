import type { Change } from "../change/change.ts";
import type { FileOutcome } from "../report/report.ts";
import { plural } from "../support/text.ts";
import type { Memory } from "./memory.ts";
import type { PartitionOutcome } from "./partitions.ts";
import type { Recall } from "./recall.ts";

export const IN_ANOTHER_SHARD = "in another shard";
const MOST_NAMED = 5;

/** Accounts for every file. `otherwise` is for a file that was due and that no partition held. */
export function fileOutcomes(
  change: Change,
  recalled: Recall,
  partitions: PartitionOutcome[],
  otherwise: Omit<FileOutcome, "path">,
): FileOutcome[] {
  const outcomes = new Map(recalled.due.map(({ path }) => [path, otherwise]));
  // Failures go last, so that a file counts as reviewed only if all its parts were.
  for (const { units, problems } of partitions.toSorted((a, b) => a.problems.length - b.problems.length)) {
    const failed = problems[0] && {
      status: "unreviewed" as const,
      reason: problems[0].kind === "cost" ? "the cost cap was reached" : "its review did not finish",
    };
    for (const { file, alike } of units) {
      outcomes.set(file.path, failed ?? { status: "reviewed" });
      for (const { path } of alike)
        outcomes.set(path, failed ?? { status: "reviewed", reason: `the same edit as in ${file.path}` });
    }
  }
  return [
    ...change.files.map(
      ({ path, skipReason }): FileOutcome =>
        skipReason
          ? { path, status: "skipped", reason: skipReason }
          : { path, ...(outcomes.get(path) ?? { status: "unchanged" }) },
    ),
    ...(change.scope.omitted ?? []).map((entry): FileOutcome => ({ ...entry, status: "skipped" })),
  ];
}

/** A new file can claim to be generated or vendored, so a reader is told of each that was taken at its word. */
export function skippedNewFilesNote({ files, scope }: Change): string[] {
  const skipped = files.filter(
    ({ status, skipReason }) => status === "added" && /^(generated|vendored|binary)/.test(skipReason ?? ""),
  );
  if (scope.kind === "audit" || skipped.length === 0) return [];
  const names = skipped.slice(0, MOST_NAMED).map(({ path, skipReason }) => `${path} (${skipReason})`);
  return [
    `${plural(skipped.length, "new file")} not reviewed: ${names.join(", ")}${skipped.length > MOST_NAMED ? " and more" : ""}.`,
  ];
}

/** A file that was not finished keeps its earlier fingerprint, which no longer matches, and its finished parts. */
export function rememberFiles(
  recalled: Recall,
  files: FileOutcome[],
  partitions: PartitionOutcome[],
): Pick<Memory, "key" | "files" | "pending" | "parts"> {
  const pending = new Set(
    files
      .filter(({ status, reason }) => status === "unreviewed" || reason === IN_ANOTHER_SHARD)
      .map(({ path }) => path),
  );
  const finished = partitions.flatMap(({ units, problems }) => (problems.length > 0 ? [] : units));
  return {
    key: recalled.key,
    files: [...recalled.fingerprints].flatMap(([path, now]): Memory["files"] => {
      const fingerprint = pending.has(path) ? recalled.before.get(path) : now;
      return fingerprint ? [[path, fingerprint]] : [];
    }),
    pending: [...pending],
    parts: finished.flatMap(({ part, file }) => (part && pending.has(file.path) ? part : [])),
  };
}
