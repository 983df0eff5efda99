import { Git } from "../src/change/git.ts";
import { commitFiles } from "../src/change/rule-files.ts";
import { commitSubjects, type Scope } from "../src/change/scope.ts";
import { resolveSettings } from "../src/config/resolve.ts";
import type { ReviewRequest } from "../src/review/request.ts";
import { Secrets } from "../src/secrets/secrets.ts";

/** A request for two commits of a repository, for benchmarks that measure one step of the pipeline. */
export async function withRequest<T>(
  dir: string,
  { base, head }: { base: string; head: string },
  use: (request: ReviewRequest) => Promise<T>,
): Promise<T> {
  const git = new Git(dir);
  const scope: Scope = {
    kind: "change",
    git,
    base,
    head,
    paths: [],
    intent: { commits: await commitSubjects(git, base, head) },
    ruleFiles: commitFiles(git, base),
    workTree: { refusal: "nothing is checked out" },
    dispose: () => git.close(),
  };
  try {
    return await use({
      scope,
      settings: resolveSettings({}),
      secrets: new Secrets(),
      signal: new AbortController().signal,
    });
  } finally {
    await scope.dispose();
  }
}
