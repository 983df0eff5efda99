import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { gitIn, plainEnv } from "./fake-github-git.ts";

const root = join(import.meta.dirname, "..", "..");
const ENTRY = process.env.FROM_SOURCE ? join(root, "src", "launch", "action.ts") : join(root, "dist", "action.js");
const READ_ONLY = { contents: "read", "pull-requests": "read" };

/** What actions/checkout leaves: one commit, detached, with the token in the configuration. */
function checkOut(hub, workspace, ref, token, { depth = 1, filter }) {
  const git = gitIn(workspace);
  git("init", "-q", "--template=");
  // From the disk, as the server shares this process and cannot answer while it waits.
  git("remote", "add", "origin", pathToFileURL(hub.repositories.bareDir).href);
  git("config", "remote.origin.uploadpack", "git -c uploadpack.allowFilter=true upload-pack");
  const limits = [...(depth ? [`--depth=${depth}`] : []), ...(filter ? [`--filter=${filter}`] : [])];
  git("fetch", "-q", "--no-tags", ...limits, "origin", `+${ref}:${ref.replace(/^refs\//, "refs/remotes/")}`);
  const sha = git("rev-parse", "FETCH_HEAD");
  if (filter) git("sparse-checkout", "set", "no-such-folder");
  git("checkout", "-q", "--detach", sha);
  git("remote", "set-url", "origin", hub.repoUrl.concat(".git"));
  git("config", "--unset", "remote.origin.uploadpack");
  git("config", `http.${hub.url}/.extraheader`, `AUTHORIZATION: basic ${btoa(`x-access-token:${token}`)}`);
}

function readOutputs(path) {
  const pairs = readFileSync(path, "utf8").matchAll(/^([\w-]+)<<(\S+)\r?\n(.*?)\r?\n\2$/gms);
  return Object.fromEntries([...pairs].map(([, name, , value]) => [name, value]));
}

/**
 * Starts the Action as a runner does, for an event of the fake GitHub. A fork's run gets no key and a read-only token.
 * `checkout` is false, or `{ depth, filter }` as for actions/checkout. `onStart` gets the process; `prepare` the workspace.
 */
export async function runAction(hub, event, options = {}) {
  const { model, inputs = {}, env = {}, checkout = {}, entry = ENTRY, onStart, prepare } = options;
  const token = options.token ?? hub.token(event.fork ? READ_ONLY : undefined);
  const job = mkdtempSync(join(hub.dir, "job-"));
  const [workspace, temp, eventPath, outputPath, summaryPath] = ["workspace", "temp", "event", "output", "summary"].map(
    (name) => join(job, name),
  );
  for (const folder of [workspace, temp]) mkdirSync(folder);
  for (const file of [outputPath, summaryPath]) writeFileSync(file, "");
  writeFileSync(eventPath, JSON.stringify(event.payload));
  if (checkout) checkOut(hub, workspace, event.ref, token, checkout);
  await prepare?.(workspace);

  const { REVIEW_PROVIDER: provider, REVIEW_MODEL, REVIEW_BASE_URL, REVIEW_API_KEY } = model?.env ?? {};
  const given = { provider, model: REVIEW_MODEL, "base-url": REVIEW_BASE_URL, "api-key": REVIEW_API_KEY };
  const all = { ...(!event.fork && given), "github-token": token, ...inputs };
  const start = performance.now();
  const child = spawn(process.env.ACTION_NODE ?? process.execPath, [entry], {
    cwd: workspace,
    stdio: ["ignore", "pipe", "pipe"],
    env: {
      ...plainEnv,
      ...hub.env,
      ...Object.fromEntries(
        Object.entries(all).map(([name, value]) => [`INPUT_${name.toUpperCase()}`, `${value ?? ""}`]),
      ),
      GITHUB_ACTIONS: "true",
      GITHUB_ACTOR: event.actor,
      GITHUB_EVENT_NAME: event.name,
      GITHUB_EVENT_PATH: eventPath,
      GITHUB_OUTPUT: outputPath,
      GITHUB_REF: event.ref,
      GITHUB_REPOSITORY: hub.repo,
      GITHUB_RUN_ID: "1",
      GITHUB_SHA: hub.repositories.bare("rev-parse", event.ref),
      GITHUB_STEP_SUMMARY: summaryPath,
      GITHUB_WORKSPACE: workspace,
      RUNNER_TEMP: temp,
      ...env,
    },
  });
  onStart?.(child);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  const end = performance.now();

  const outputs = readOutputs(outputPath);
  const resultDir = outputs["report-path"] && dirname(outputs["report-path"]);
  const names = ["report.json", "summary.md", "report.sarif", "journal.jsonl"];
  const written = resultDir ? names.filter((name) => existsSync(join(resultDir, name))) : [];
  const files = Object.fromEntries(written.map((name) => [name, readFileSync(join(resultDir, name), "utf8")]));
  return {
    ...{ code, start, end, outputs, files, workspace, temp, token },
    /** As a reader sees it, for the runner hides the lines that set a mask. */
    log: `${stdout}${stderr}`.replace(/^::add-mask::.*\n/gm, ""),
    masks: [...stdout.matchAll(/^::add-mask::(.*)$/gm)].map(([, value]) => value),
    summary: readFileSync(summaryPath, "utf8"),
    report: files["report.json"] && JSON.parse(files["report.json"]),
  };
}

/** A body as it is shown, without its hidden marker. */
export function visible({ body }) {
  return body.replace(/<!--.*?-->/gs, "").trim();
}
