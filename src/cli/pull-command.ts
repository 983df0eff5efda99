import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { Git } from "../change/git.ts";
import type { Scope } from "../change/scope.ts";
import { openPullScope, type PullOptions, reviewPullRequest } from "../github/pull-review.ts";
import { messageOf } from "../support/errors.ts";
import { deliver } from "./deliver.ts";
import { shapingFlags } from "./local-review.ts";
import type { Run } from "./run.ts";
import { findWorkspace, requestFor } from "./workspace.ts";

type Pull = Pick<PullOptions, "repo" | "number">;

const REPOSITORY_URL =
  /^(?:\w+(?:\+\w+)?:\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/|(?:[^/]*@)?([^/:]+):)([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/;

function githubHost(): string {
  const { GITHUB_SERVER_URL, GITHUB_API_URL } = process.env;
  return (URL.parse(GITHUB_SERVER_URL || GITHUB_API_URL || "")?.hostname ?? "github.com").replace(/^api\./, "");
}

/** A fork's pull requests are in its upstream. */
async function repositoryOfRemote(cwd: string): Promise<string> {
  const listing = await new Git(cwd).attempt(["config", "--get-regexp", "^remote\\..*\\.url$"]);
  const remotes = [...(listing ?? "").matchAll(/^remote\.(.+?)\.url (.*)$/gm)].flatMap(([, name, url = ""]) => {
    const [, urlHost, scpHost, repo] = REPOSITORY_URL.exec(url) ?? [];
    // An SSH alias such as github.com-work still names the host.
    return repo && (urlHost ?? scpHost)?.toLowerCase().includes(githubHost()) ? [{ name, repo }] : [];
  });
  const named = (name: string): string | undefined => remotes.find((remote) => remote.name === name)?.repo;
  const repo = named("upstream") ?? named("origin") ?? remotes[0]?.repo;
  if (repo) return repo;
  throw new Error(
    `No remote here is a repository on ${githubHost()}. Name one with --repo OWNER/NAME; ` +
      "for GitHub Enterprise, set GITHUB_SERVER_URL and GITHUB_API_URL.",
  );
}

function checkedRepository(given: string): string {
  if (/^[\w.-]+\/[\w.-]+$/.test(given)) return given;
  throw new Error(`--repo must be OWNER/NAME, but is "${given.replace(/\/\/[^/]*@/, "//")}".`);
}

async function findToken(): Promise<string | undefined> {
  const fromVariable = process.env.GITHUB_TOKEN?.trim() || process.env.GH_TOKEN?.trim();
  if (fromVariable) return fromVariable;
  const answer = promisify(execFile)("gh", ["auth", "token", "--hostname", githubHost()], { timeout: 10_000 });
  return (await answer.catch(() => undefined))?.stdout.trim() || undefined;
}

async function optionsFor(run: Run, pull: Pull): Promise<PullOptions> {
  const { cwd, given, secrets, signal } = run;
  const token = await findToken();
  const post = Boolean(run.flags.post);
  return { ...pull, token, cwd, given, post, secrets, signal, onProgress: run.progress.onProgress };
}

export async function withPullScope<T>(run: Run, pull: Pull, use: (scope: Scope) => Promise<T>): Promise<T> {
  const scope = await openPullScope(await optionsFor(run, pull));
  try {
    return await use(scope);
  } finally {
    await scope.dispose();
  }
}

export async function pullCommand(run: Run, number: number): Promise<number> {
  if (run.operands.length > 0) throw new Error("--pr takes no paths. Narrow it with --include.");
  const pull = { number, repo: run.flags.repo ? checkedRepository(run.flags.repo) : await repositoryOfRemote(run.cwd) };
  if (run.flags.plan) {
    const { showPlan } = await import("./plan-view.ts");
    const ifEmpty = "The pull request changes no file.";
    return withPullScope(run, pull, async (scope) => showPlan(run, await requestFor(run, scope), ifEmpty));
  }

  run.progress.step(`Reading ${pull.repo}#${number}`);
  const { report, journal, reviewUrl } = await reviewPullRequest(await optionsFor(run, pull));
  const { state } = await findWorkspace(run.cwd);
  await state?.saveLastReview({ report, given: shapingFlags(run.given), pull }).catch((error) => {
    report.notes.push(`This review could not be kept for "ask": ${messageOf(error)}`);
  });
  const code = await deliver(run, { report, journal });
  if (reviewUrl) run.progress.say(`The review is at ${reviewUrl}`);
  else if (!run.flags.post) run.progress.say("Nothing was posted. To post the review, add --post.");
  return code;
}
