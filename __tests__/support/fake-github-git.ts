import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";

/** Enough to start programs, and nothing of the developer's keys or git configuration. */
export const plainEnv = {
  PATH: process.env.PATH,
  SYSTEMROOT: process.env.SYSTEMROOT,
  COMSPEC: process.env.COMSPEC,
  TMPDIR: tmpdir(),
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_GLOBAL: "/dev/null",
};

export function gitIn(cwd) {
  const options = { cwd, env: plainEnv, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 };
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  return (...args) => execFileSync("git", [...identity, ...args], options).replace(/\n$/, "");
}

/** The bare repository that is served, and a clone in which its authors work. `source` is a repository to start from. */
export function createRepositories(dir, source) {
  const [bareDir, workDir] = [join(dir, "served.git"), join(dir, "author")];
  const [bare, work] = [gitIn(bareDir), gitIn(workDir)];
  gitIn(dir)("init", "-q", "--bare", "--template=", "-b", "main", bareDir);
  gitIn(dir)(...(source ? ["clone", "-q", "--shared", source] : ["init", "-q", "--template=", "-b", "main"]), workDir);
  // Only for a source: what it holds need not be pushed.
  if (source) {
    const objects = gitIn(source)("rev-parse", "--path-format=absolute", "--git-path", "objects");
    writeFileSync(join(bareDir, "objects", "info", "alternates"), `${objects}\n`);
  }
  return {
    bareDir,
    bare,
    work,
    /** Commits on top of `parent`, if there is one. In `files`, null deletes. */
    commit(parent, files, ...options) {
      if (parent) work("checkout", "-q", "--detach", parent);
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(workDir, path)), { recursive: true });
        if (content === null) rmSync(join(workDir, path));
        else writeFileSync(join(workDir, path), content);
      }
      work("add", "-A");
      work("commit", "-q", "--allow-empty", ...options);
      return work("rev-parse", "HEAD");
    },
    push: (refs) => work("push", "-q", "-f", bareDir, ...Object.entries(refs).map(([ref, sha]) => `${sha}:${ref}`)),
  };
}

/** The files of a pull request as GitHub lists them: from the merge base, with no patch for a large or binary one. */
export function changedFiles(bare, base, head) {
  const diff = (...options) => bare("diff", "-M", ...options, `${base}...${head}`);
  const fields = diff("--name-status", "-z").split("\0").slice(0, -1);
  const patches = diff()
    .split(/^diff --git .*\n/m)
    .slice(1);
  return patches.map((text) => {
    const status = { A: "added", D: "removed", R: "renamed" }[fields.shift()[0]] ?? "modified";
    const previous_filename = status === "renamed" ? fields.shift() : undefined;
    const patch = /^@@.*/ms.exec(text)?.[0].replace(/\n$/, "");
    const isShown = patch && patch.split("\n").length <= 2000;
    return { filename: fields.shift(), previous_filename, status, patch: isShown ? patch : undefined };
  });
}

/** Git's smart HTTP, by git's own server. Without `anyCommit` it sends only what a ref points at. */
export async function serveGit(bareDir, request, path, body, { anyCommit }) {
  const { headers, method, url } = request;
  const env = {
    ...plainEnv,
    GIT_PROJECT_ROOT: bareDir,
    GIT_HTTP_EXPORT_ALL: "1",
    GIT_PROTOCOL: anyCommit ? (headers["git-protocol"] ?? "") : "",
    PATH_INFO: path,
    QUERY_STRING: url.split("?")[1] ?? "",
    REQUEST_METHOD: method,
    CONTENT_TYPE: headers["content-type"] ?? "",
    HTTP_CONTENT_ENCODING: headers["content-encoding"] ?? "",
  };
  const child = spawn("git", ["-c", "uploadpack.allowFilter=true", "http-backend"], {
    env,
    stdio: ["pipe", "pipe", "ignore"],
  });
  child.stdin.on("error", () => {}).end(body);
  const output = await buffer(child.stdout);
  const end = output.indexOf("\r\n\r\n");
  const lines = output.toString("latin1", 0, end).split("\r\n");
  const { Status = "200", ...replyHeaders } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return { status: Number.parseInt(Status, 10), headers: replyHeaders, raw: output.subarray(end + 4) };
}
