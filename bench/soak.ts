import { spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";

const root = join(import.meta.dirname, "..");

function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(text);
}

const options = new Command("soak")
  .description("Runs the Action under seeded random faults of a fake GitHub and a scripted model, both on loopback.")
  .option("--count <n>", "runs, five to a pull request", wholeNumber, 300)
  .option("--seed <n>", "fixes the edits and the faults", wholeNumber, 1)
  .option("--entry <file>", "the Action's entry point", (path) => resolve(path), join(root, "dist", "action.js"))
  .option("--parallel <n>", "pull requests at once, so that waits overlap", wholeNumber, 6)
  .option("--only <n>", "repeat one pull request of a longer soak", wholeNumber)
  .parse()
  .opts();

// The fake servers belong to the tests and need jest.
const jest = ["--experimental-vm-modules", "--no-warnings", "node_modules/jest/bin/jest.js", "__tests__/soak.test.ts"];
const env = { ...process.env, SOAK: JSON.stringify(options) };
process.exitCode = spawnSync(process.execPath, jest, { cwd: root, env, stdio: "inherit" }).status ?? 1;
