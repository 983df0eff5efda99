import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Git } from "../change/git.ts";

/** What is needed of the repository in the working directory, which is only ever read. */
export interface Checkout {
  root: string;
  /** Absent in a partial clone, where having a commit does not mean having its files. */
  objects?: string;
  shallowFile: string;
  head?: string;
  parents: string[];
  origin?: string;
}

/** Git settings as environment variables, which a process list does not show, after any that are set already. */
export function gitConfigEnv(settings: [key: string, value: string][]): Record<string, string> {
  const first = Number(process.env.GIT_CONFIG_COUNT) || 0;
  return Object.fromEntries([
    ["GIT_CONFIG_COUNT", String(first + settings.length)],
    ...settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, value],
    ]),
  ]);
}

export async function inspectCheckout(cwd: string): Promise<Checkout | undefined> {
  // In a container job the workspace belongs to another user.
  const workspace = process.env.GITHUB_WORKSPACE;
  const git = new Git(cwd, workspace ? gitConfigEnv([["safe.directory", workspace]]) : {});
  const [paths, commit, origin] = await Promise.all([
    git.attempt(["rev-parse", "--show-toplevel", "--git-path", "objects", "--git-path", "shallow"]),
    // The raw commit, as a shallow clone hides parents from every other command.
    git.attempt(["cat-file", "--batch"], { input: "HEAD\n" }),
    git.attempt(["config", "--get", "remote.origin.url"]),
  ]);
  const [root, objects, shallowFile] = paths?.split("\n").map((path) => resolve(cwd, path)) ?? [];
  if (!root || !objects || !shallowFile) return undefined;
  const packs = await readdir(join(objects, "pack")).catch(() => []);
  const [header = ""] = (commit ?? "").split("\n\n", 1);
  return {
    root,
    objects: packs.some((name) => name.endsWith(".promisor")) ? undefined : objects,
    shallowFile,
    head: /^(\w+) commit /.exec(header)?.[1],
    parents: [...header.matchAll(/^parent (\w+)$/gm)].map(([, parent = ""]) => parent),
    origin,
  };
}
