import type { Change, ChangedFile } from "../change/change.ts";
import type { Candidate } from "../report/report.ts";

const MEGABYTE = 2 ** 20;

/** A file that passes 1 MB with this change. One that was large before is a decision already made. */
export async function largeFile({ scope }: Change, file: ChangedFile): Promise<Candidate[]> {
  if (scope.kind === "audit" || file.size <= MEGABYTE || file.skipReason === "lock file") return [];
  const before = file.oldBlob && (await scope.git.blob(file.oldBlob));
  if (before && before.length > MEGABYTE) return [];
  return [
    {
      check: "large-file",
      path: file.path,
      line: 1,
      side: "RIGHT",
      quote: "",
      severity: "warning",
      category: "convention",
      title: `Large file: ${(file.size / MEGABYTE).toFixed(1)} MB`,
      message: "Once merged, it is part of every clone for good, even if it is deleted later.",
      fix: "Build or download it where it is needed, or keep it in Git LFS.",
    },
  ];
}
