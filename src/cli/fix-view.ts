import type { PassRecord } from "../fix/fixer.ts";
import type { FixResult, StopReason } from "../fix/loop.ts";
import { plural, splitLines } from "../support/text.ts";
import type { Pen } from "./terminal.ts";

const ENDINGS: Record<StopReason, string> = {
  "nothing-left": "No judged blocker or warning is left to fix.",
  applied: "The edits have not been reviewed. Review again, or add --recursive next time.",
  "no-progress": "Stopped: the last pass made no progress.",
  "max-passes": "Stopped at --max-passes, with findings still open.",
  "rolled-back": "Stopped: the last pass was rolled back.",
  failed: "Stopped before the work was done.",
};
const DIFF_STYLES = { "+": "green", "-": "red", "@": "cyan" } as const;

function diffView(pen: Pen, diff: string): string {
  const lines = splitLines(diff).filter((line) => !/^(diff --git|index) /.test(line));
  return lines.map((line) => pen.paint(DIFF_STYLES[line[0] as keyof typeof DIFF_STYLES] ?? "reset", line)).join("\n");
}

function passView(pen: Pen, { summary, diff, rolledBack, testOutput }: PassRecord, index: number): string {
  return [
    pen.paint("bold", `Pass ${index + 1}${rolledBack ? " (rolled back)" : ""}`),
    pen.paragraph(summary),
    diffView(pen, diff),
    // Any other reason is a problem of the report, and is told with those.
    testOutput === undefined ? "" : `${pen.paragraph(rolledBack ?? "")}\n${pen.paint("dim", testOutput)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** `review` is the view of the last review. It comes where it happened: before or after the last edits. */
export function fixView(pen: Pen, result: FixResult, review: string, undoCommand: string | undefined): string {
  const passes = result.passes.map((pass, index) => passView(pen, pass, index));
  const edited = new Set(result.passes.flatMap((pass) => (pass.rolledBack ? [] : pass.files)));
  const ending = [
    pen.paragraph(
      `${edited.size > 0 ? `Edited ${plural(edited.size, "file")}.` : "No file was edited."} ${ENDINGS[result.stopped]}`,
    ),
    ...(undoCommand ? ["To undo:", pen.paint("reset", `  ${undoCommand}`)] : []),
  ];
  return [...(result.isReviewed ? [...passes, review] : [review, ...passes]), ending.join("\n")].join("\n\n");
}
