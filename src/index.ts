// The bundle's entry. Each front end is loaded only when it is asked for.
import { describeError } from "./support/errors.ts";

/** Exits once the output is flushed, whatever sockets or timers a library still holds. */
async function run(frontEnd: () => Promise<number>): Promise<never> {
  // A front end that never settles must not look like a success.
  process.exitCode = 2;
  const code = await frontEnd().catch((error) => {
    console.error(`cline-review: ${describeError(error)}`);
    return 2;
  });
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write("", resolve))),
  );
  process.exit(code);
}

export function cli(): Promise<never> {
  return run(async () => (await import("./cli/main.ts")).runCli(process.argv.slice(2)));
}

export function action(): Promise<never> {
  return run(async () => (await import("./action/main.ts")).runAction());
}
