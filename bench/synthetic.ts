import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { BASE, digest, git, HEAD, withFolder } from "./repository.ts";

/** No two functions are alike, so that a reviewer cannot pass them over as one repeated edit. */
function source(seed: number, characters: number): string {
  let text = "";
  for (let index = 0; text.length < characters; index++) {
    const [name, input, total] = ["sum", "items", "total"].map((word) => `${word}_${digest(seed, index, word)}`);
    text += `export function ${name}(${input}: number[]): number {
  const ${total} = ${input}.reduce((left, right) => left + right, ${index});
  return ${total} > ${seed} ? ${total} : ${input}.length;
}

`;
  }
  return text;
}

/** A repository whose change adds this many files, each in a folder of its own. A token is 4 characters. */
export function withSyntheticChange<T>(
  files: number,
  tokensEach: number,
  use: (cwd: string) => Promise<T>,
): Promise<T> {
  return withFolder(async (cwd) => {
    await git(cwd, ["init", "--template=", `--initial-branch=${HEAD}`]);
    const base = await git(cwd, ["commit-tree", await git(cwd, ["write-tree"])], "Initial commit\n");
    for (let index = 0; index < files; index++) {
      await mkdir(join(cwd, `part${index}`));
      await writeFile(join(cwd, `part${index}`, `sums${index}.ts`), source(index, tokensEach * 4));
    }
    await git(cwd, ["add", "."]);
    const head = await git(cwd, ["commit-tree", await git(cwd, ["write-tree"]), "-p", base], "Add sums\n");
    await git(cwd, ["update-ref", `refs/heads/${BASE}`, base]);
    await git(cwd, ["update-ref", "HEAD", head]);
    return use(cwd);
  });
}
