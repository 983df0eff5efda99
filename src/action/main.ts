import { type RawSettings, resolveSettings } from "../config/resolve.ts";
import { SETTINGS } from "../config/settings.ts";
import { failed, type Outcome, withWarnings } from "../github/run.ts";
import { exitCodeOf, skippedReport } from "../report/verdict.ts";
import { Secrets } from "../secrets/secrets.ts";
import { readTask } from "./event.ts";
import { maskKeys, readInputs } from "./inputs.ts";
import { startLifetime } from "./lifetime.ts";
import { logReport } from "./log.ts";
import { type Destination, writeOutputs } from "./outputs.ts";

/** Where the results go, as far as the inputs allow: a mistake in one of them must still be written down. */
function destinationOf(given: RawSettings): Destination {
  const { name, shard, outputDir } = SETTINGS;
  return {
    name: name.schema.safeParse(given.name).data ?? name.schema.parse(undefined),
    shard: shard.schema.safeParse(given.shard).data,
    outputDir: outputDir.schema.safeParse(given.outputDir).data,
  };
}

/** Runs the Action and gives its exit code. Whatever fails, the summary, outputs and result files are written. */
export async function runAction(): Promise<number> {
  const [given, secrets, warnings] = [readInputs(), new Secrets(), new Set<string>()];
  maskKeys(given, secrets);
  const { timeout } = SETTINGS;
  const lifetime = startLifetime(timeout.schema.safeParse(given.timeout).data ?? timeout.schema.parse(undefined));

  async function act(): Promise<Outcome> {
    const settings = resolveSettings(given);
    const task = await readTask(settings.mode);
    if (task.type === "skip") return { report: skippedReport(task.reason) };
    const { perform } = await import("./perform.ts");
    return perform(task, { given, secrets, warnings, settings, lifetime });
  }

  try {
    const outcome = await act().catch((error) => ({ report: failed({ secrets }, error) }));
    const destination = destinationOf(given);
    const masked = secrets.maskAll(withWarnings({ warnings, secrets }, outcome.report));
    const report = await writeOutputs({ ...outcome, report: masked }, destination, secrets);
    const wasPosted = "reviewUrl" in outcome && !!outcome.reviewUrl && report.verdict !== "incomplete";
    logReport(report, secrets.maskAll([...warnings]), destination.name, wasPosted);
    return exitCodeOf(report);
  } finally {
    lifetime.release();
  }
}
