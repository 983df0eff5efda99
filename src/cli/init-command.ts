import { constants, copyFile, lstat, mkdir, readdir } from "node:fs/promises";
import { dirname, join, parse, relative } from "node:path";
import { assetPath } from "../assets.ts";
import { findRepository } from "../change/repository.ts";
import { CONFIG_PATH } from "../config/resolve.ts";
import { REPOSITORY_SKILLS } from "../config/skills.ts";
import { oneLine } from "../report/safe-text.ts";
import { messageOf } from "../support/errors.ts";
import type { Run } from "./run.ts";
import { print } from "./terminal.ts";

const TEMPLATES = {
  ".github/workflows/cline-review.yml": "workflow.yml",
  [CONFIG_PATH]: "config.yml",
  [`${REPOSITORY_SKILLS}/incidents.md`]: "incidents.md",
};
const NEXT_STEP =
  "Next: add your model's key as the repository secret that the workflow names, and commit these files.";

/** A config.yaml stands for config.yml: with both, neither would be read. */
async function existingForm(file: string): Promise<string | undefined> {
  const plain = (name: string): string => name.toLowerCase().replace(/\.yaml$/, ".yml");
  const names = await readdir(dirname(file));
  const found = names.find((name) => plain(name) === parse(file).base);
  return found && join(dirname(file), found);
}

async function makeFolders(root: string, path: string): Promise<void> {
  let folder = root;
  for (const name of path.split("/").slice(0, -1)) {
    folder = join(folder, name);
    if ((await lstat(folder).catch(() => undefined))?.isSymbolicLink()) throw new Error(`${name} is a symbolic link`);
    await mkdir(folder, { recursive: true });
  }
}

export async function initCommand({ cwd }: Run): Promise<number> {
  const root = (await findRepository(cwd))?.root;
  if (!root) throw new Error('This folder is not in the work tree of a git repository. Go to one, or run "git init".');
  let hasWritten = false;
  for (const [path, template] of Object.entries(TEMPLATES)) {
    const file = join(root, path);
    try {
      await makeFolders(root, path);
      const existing = await existingForm(file);
      if (!existing) await copyFile(assetPath("skills", "templates", template), file, constants.COPYFILE_EXCL);
      hasWritten ||= !existing;
      await print(
        oneLine(existing ? `Kept ${relative(cwd, existing)}, which exists.` : `Wrote ${relative(cwd, file)}`),
      );
    } catch (error) {
      throw new Error(`${path} could not be written: ${messageOf(error)}.`);
    }
  }
  if (hasWritten) await print(NEXT_STEP);
  return 0;
}
