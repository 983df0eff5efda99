import { Command } from "commander";
import { diffTrees } from "../src/change/diff.ts";
import { Git } from "../src/change/git.ts";
import { addedLines, removedLines } from "../src/change/hunks.ts";
import { runScript } from "./process.ts";

/** Each file as "ADDED REMOVED PATH", with dashes for a binary one, as `git diff --numstat` has it. */
async function ours(git: Git, parent: string, commit: string): Promise<string[]> {
  return (await diffTrees(git, parent, commit)).map(({ kind, hunks, path }) =>
    kind === "binary" ? `- - ${path}` : `${addedLines(hunks).length} ${removedLines(hunks).length} ${path}`,
  );
}

async function gits(git: Git, parent: string, commit: string): Promise<string[]> {
  const numstat = await git.text(["diff", "--numstat", "-z", "-M", parent, commit]);
  return [...numstat.matchAll(/([\d-]+)\t([\d-]+)\t(?:\0[^\0]*\0)?([^\0]*)\0/g)].map((match) =>
    match.slice(1).join(" "),
  );
}

const program = new Command("node bench/diffs.ts")
  .description("Compares the diff reader with git diff --numstat over each repository's last commits.")
  .argument("<repositories...>")
  .option("--commits <n>", "how many", "300");

await runScript(async () => {
  const { commits } = program.parse().opts<{ commits: string }>();
  for (const dir of program.args) {
    const git = new Git(dir);
    const history = (
      await git.text(["rev-list", "--first-parent", "--parents", "--min-parents=1", `-${commits}`, "HEAD"])
    ).split("\n");
    const tally = { commits: history.length, files: 0, differences: 0 };
    for (const [commit = "", parent = ""] of history.map((line) => line.split(" "))) {
      const [read, expected] = await Promise.all([ours(git, parent, commit), gits(git, parent, commit)]);
      const differences = [...new Set(read).symmetricDifference(new Set(expected))];
      if (differences.length > 0) console.log(commit, differences);
      tally.files += expected.length;
      tally.differences += differences.length;
    }
    await git.close();
    console.log(dir, tally);
    if (tally.differences > 0) process.exitCode = 1;
  }
});
