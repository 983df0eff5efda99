import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "@jest/globals";

const folders = [];
afterAll(() => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});

export function tempDir() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "cline-review-test-")));
  folders.push(folder);
  return folder;
}

/** Enough to start programs, and nothing of the developer's keys or git configuration. */
export const bareEnv = {
  PATH: process.env.PATH,
  SYSTEMROOT: process.env.SYSTEMROOT,
  COMSPEC: process.env.COMSPEC,
  TMPDIR: tmpdir(),
  TEMP: tmpdir(),
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_AUTHOR_NAME: "test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};

/** Helpers for the repository in `dir`. In `files`, null deletes. */
export function repoAt(dir) {
  const git = (...args) =>
    execFileSync("git", args, {
      cwd: dir,
      env: bareEnv,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 2 ** 28,
    }).trimEnd();
  const write = (files) => {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      if (content === null) rmSync(join(dir, path));
      else writeFileSync(join(dir, path), content);
    }
  };
  const commit = (files = {}, message = "Change") => {
    write(files);
    git("add", "-A");
    git("commit", "-q", "--allow-empty", "-m", message);
    return git("rev-parse", "HEAD");
  };
  return { dir, git, write, commit };
}

/** A new repository on main, with `files` as its first commit if given. */
export function createRepo(files?) {
  const repo = repoAt(tempDir());
  repo.git("init", "-q", "-b", "main");
  if (files) repo.commit(files, "Start");
  return repo;
}

/** `before` on main, and `after` committed on the checked-out branch "feature". */
export function createChange(before, after) {
  const repo = createRepo(before);
  const base = repo.git("rev-parse", "HEAD");
  repo.git("checkout", "-q", "-b", "feature");
  return { ...repo, base, head: repo.commit(after) };
}

/** A file of `count` distinct lines. `edits` replaces lines by number. */
export function numberedFile(count, edits = {}, name = "value") {
  return Array.from({ length: count }, (_, i) => `${edits[i + 1] ?? `const ${name}${i + 1} = ${i + 1};`}\n`).join("");
}
