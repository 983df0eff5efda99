import { afterAll } from "@jest/globals";
import { loadChange } from "../../src/change/change.ts";
import { Git } from "../../src/change/git.ts";
import { commitFiles } from "../../src/change/rule-files.ts";
import { Secrets } from "../../src/secrets/secrets.ts";

const scopes = [];
afterAll(() => Promise.all(scopes.map((scope) => scope.dispose())));

export function scopeOf({ dir, base, head }, overrides = {}) {
  const git = new Git(dir);
  const scope = {
    kind: "change",
    git,
    base,
    head,
    history: head,
    paths: [],
    intent: { commits: [] },
    ruleFiles: commitFiles(git, base),
    workTree: { dir, tree: head },
    dispose: () => git.close(),
    ...overrides,
  };
  scopes.push(scope);
  return scope;
}

export function changeOf(repo, globs = {}, overrides = {}) {
  return loadChange(scopeOf(repo, overrides), { include: [], exclude: [], ...globs }, new Secrets());
}
