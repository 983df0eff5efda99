import { Secrets } from "../secrets/secrets.ts";
import { describeError } from "../support/errors.ts";
import { formatIn, type Invocation, parseArguments } from "./arguments.ts";
import type { Run } from "./run.ts";

const LOADERS: Record<Invocation["command"], () => Promise<(run: Run) => Promise<number>>> = {
  review: async () => (await import("./review-command.ts")).reviewCommand,
  audit: async () => (await import("./review-command.ts")).reviewCommand,
  fix: async () => (await import("./fix-command.ts")).fixCommand,
  ask: async () => (await import("./ask-command.ts")).askCommand,
  merge: async () => (await import("./merge-command.ts")).mergeCommand,
  skills: async () => (await import("./skills-command.ts")).skillsCommand,
  init: async () => (await import("./init-command.ts")).initCommand,
};

/** `argv` holds only the user's arguments. Resolves to the exit code. */
export async function runCli(argv: string[]): Promise<number> {
  // A reader may leave early, as `head` does. Each write of a result checks its own outcome.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const secrets = new Secrets();
  let invocation: Invocation | undefined;
  let run: Run | undefined;
  try {
    invocation = parseArguments(argv);
    if (!invocation) return 0;
    const { startRun } = await import("./run.ts");
    run = startRun(invocation, secrets);
    return await (await LOADERS[invocation.command]())(run);
  } catch (error) {
    run?.progress.stop();
    const { deliverFailure } = await import("./deliver.ts");
    const cause = run?.signal.aborted ? run.signal.reason : error;
    return deliverFailure(secrets.mask(describeError(cause)), formatIn(argv), invocation?.flags);
  } finally {
    run?.end();
  }
}
