import { expect, test } from "@jest/globals";
import { tempDir } from "./support/repo.ts";
import { soak } from "./support/soak.ts";

// bench/soak.ts runs this file at length.
const { count = 15, seed = 1, parallel = 3, ...more } = JSON.parse(process.env.SOAK ?? "{}");
const say = (line) => process.env.SOAK && process.stdout.write(`${line}\n`);
const tally = (values) =>
  Object.entries(Object.groupBy(values.toSorted(), String))
    .map(([name, { length }]) => `${name} ${length}`)
    .join(", ");

test(
  "under random faults there is no false clean, lost finding, double post or hang",
  async () => {
    const runs = [];
    await soak({
      ...{ count, seed, parallel, compileCache: tempDir(), ...more },
      onRun(run) {
        const broken = run.broken.length > 0 ? ` BROKEN: ${run.broken.join(", ")}` : "";
        say(
          `${runs.push(run)}. pull request ${run.pull}, ${run.plan.edit}: ${run.verdict} [${run.struck.join("; ")}]${broken}`,
        );
      },
    });
    const struck = runs.filter((run) => run.struck.length > 0);
    const broken = runs.filter((run) => run.broken.length > 0);
    say(
      `\n${runs.length} runs with seed ${seed}: a fault struck ${struck.length}, and ${broken.length} broke a promise.`,
    );
    say(`Verdicts: ${tally(runs.map(({ verdict }) => verdict))}\nFaults: ${tally(runs.flatMap((run) => run.struck))}`);

    expect(broken).toEqual([]);
    expect(struck.length).toBeGreaterThanOrEqual(runs.length / 5);
  },
  180_000 + count * 30_000,
);
