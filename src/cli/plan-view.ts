import { oneLine } from "../report/safe-text.ts";
import { type Preview, previewPlan } from "../review/preview.ts";
import type { ReviewRequest } from "../review/request.ts";
import { plural } from "../support/text.ts";
import { fileRows, listView } from "./report-view.ts";
import type { Run } from "./run.ts";
import { print, printJson } from "./terminal.ts";

function planView({ model, files, partitions, estimate, cap }: Preview): string {
  const sections = partitions.map(({ paths, risk, model, briefingTokens }, index) => {
    const facts = [`${risk} risk`, `a briefing of ${plural(briefingTokens, "token")}`, ...(model ? [model] : [])];
    return listView(oneLine(`Partition ${index + 1}: ${facts.join(", ")}`), paths.map(oneLine));
  });
  const having = (status: string): string[] => fileRows(files.filter((file) => file.status === status));
  const unpriced = model || estimate.calls === 0 ? "no known price" : "add --provider for the cost";
  const cost = estimate.cost === null ? unpriced : `about $${estimate.cost.toFixed(2)}`;
  const tokens = `${plural(estimate.inputTokens, "input token")}, ${plural(estimate.outputTokens, "output token")}`;
  return [
    ...sections,
    listView("Already reviewed:", having("unchanged")),
    listView("Skipped:", having("skipped")),
    listView("Left out:", having("unreviewed")),
    [
      oneLine(`Estimate${model ? ` for ${model}` : ""}: ${plural(estimate.calls, "call")}, ${tokens}, ${cost}.`),
      `Cap: ${cap}. No model was called.`,
    ].join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** `ifEmpty` is said when the change has no files. */
export async function showPlan(run: Run, request: ReviewRequest, ifEmpty: string): Promise<number> {
  if (run.flags.format === "sarif") throw new Error("A plan has no findings to put in SARIF. Use --format json.");
  const preview = run.secrets.maskAll(await previewPlan({ ...request, onProgress: undefined }));
  if (run.flags.format === "json") await printJson(preview);
  else await print(preview.partitions.length + preview.files.length > 0 ? planView(preview) : oneLine(ifEmpty));
  return 0;
}
