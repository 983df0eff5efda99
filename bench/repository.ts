import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { promisify } from "node:util";
import type { Case } from "./manifest.ts";

/** The two branches of every repository that the bench makes. */
export const BASE = "main";
export const HEAD = "change";

type Change = Pick<Case, "repo" | "base" | "head">;

export const digest = (...parts: unknown[]): string =>
  createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 10);

export async function git(cwd: string, args: string[], input?: string): Promise<string> {
  const env: NodeJS.ProcessEnv = { ...process.env, GIT_LFS_SKIP_SMUDGE: "1" };
  for (const role of ["AUTHOR", "COMMITTER"]) {
    env[`GIT_${role}_NAME`] = "bench";
    env[`GIT_${role}_EMAIL`] = "bench@example.invalid";
    env[`GIT_${role}_DATE`] = "2020-01-01T00:00:00Z";
  }
  const running = promisify(execFile)("git", ["-C", cwd, ...args], { env, maxBuffer: Number.POSITIVE_INFINITY });
  // If git stops before reading its input, its own error says more than the broken pipe.
  running.child.stdin?.on("error", () => {}).end(input);
  return (await running).stdout.trimEnd();
}

export const gitPaths = async (cwd: string, args: string[]): Promise<string[]> =>
  (await git(cwd, args)).split("\0").filter(Boolean);

/** A path whose content is missing on either side leaves both trees, so that it does not look added or deleted. */
async function dropMissing(target: string, trees: string[], missing: Set<string>): Promise<string[]> {
  const listings = await Promise.all(trees.map((tree) => gitPaths(target, ["ls-tree", "-rz", tree])));
  const pathOf = (entry: string): string => entry.slice(entry.indexOf("\t") + 1);
  const broken = listings.flat().filter((entry) => missing.has(entry.split(/\s/)[2] ?? ""));
  const dropped = new Set(broken.map(pathOf));
  const rebuilt: string[] = [];
  for (const listing of listings) {
    const kept = listing.filter((entry) => !dropped.has(pathOf(entry)));
    await git(target, ["update-index", "-z", "--index-info"], kept.map((entry) => `${entry}\0`).join(""));
    rebuilt.push(await git(target, ["write-tree"]));
    await rm(join(target, "index"), { force: true });
  }
  return rebuilt;
}

async function copyChange(source: string, target: string, { base, head }: Change): Promise<void> {
  const start = await git(source, ["merge-base", "--end-of-options", base, head]);
  const trees = (await git(source, ["rev-parse", `${start}^{tree}`, `${head}^{tree}`])).split("\n");
  const objects = (await git(source, ["rev-list", "--objects", "--missing=print", ...trees])).split("\n");
  const missing = new Set(objects.filter((line) => line.startsWith("?")).map((line) => line.slice(1)));
  const present = objects.filter((line) => !line.startsWith("?"));

  await git(target, ["init", "--bare", "--template=", `--initial-branch=${HEAD}`]);
  const pack = ["pack-objects", "--window=0", "--compression=1", join(target, "objects", "pack", "pack")];
  await git(source, pack, `${present.join("\n")}\n`);
  const [baseTree = "", headTree = ""] = missing.size > 0 ? await dropMissing(target, trees, missing) : trees;
  const subject = await git(source, ["log", "-1", "--no-show-signature", "--format=%s", head, "--"]);
  const first = await git(target, ["commit-tree", baseTree], "Initial commit\n");
  const second = await git(target, ["commit-tree", headTree, "-p", first], `${subject}\n`);
  await git(target, ["branch", BASE, first]);
  await git(target, ["branch", HEAD, second]);
}

/** A bare repository that holds the change as two commits and nothing else. It is made once and kept in `work`. */
export async function prepare(repos: string, work: string, change: Change): Promise<string> {
  const source = resolve(repos, change.repo);
  const [base = "", head = ""] = await Promise.all(
    [change.base, change.head].map((ref) => git(source, ["rev-parse", "--verify", "--end-of-options", `${ref}^0`])),
  ).catch(() => {
    throw new Error(`${source} must be a git repository that holds ${change.base} and ${change.head}.`);
  });
  const resolved = { repo: change.repo, base, head };
  const target = resolve(work, digest(resolved));
  if (existsSync(target)) return target;
  await mkdir(work, { recursive: true });
  const draft = await mkdtemp(`${target}-`);
  try {
    await copyChange(source, draft, resolved);
    await rename(draft, target);
  } catch (error) {
    // Another run may have prepared the same case meanwhile.
    if (!existsSync(target)) throw error;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
  return target;
}

export async function withFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "checkout-"));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Each run gets a checkout of its own: no reviewer sees what another left, and no memory carries over. */
export function withCheckout<T>(prepared: string, repo: string, use: (cwd: string) => Promise<T>): Promise<T> {
  return withFolder(async (folder) => {
    const cwd = join(folder, basename(resolve(repo)));
    await cp(prepared, join(cwd, ".git"), { recursive: true });
    await git(cwd, ["config", "core.bare", "false"]);
    await git(cwd, ["read-tree", "--reset", "-u", "HEAD"]);
    return use(cwd);
  });
}
