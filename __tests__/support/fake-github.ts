import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { createRepositories, serveGit } from "./fake-github-git.ts";
import { graphqlRoot } from "./fake-github-graphql.ts";
import { createPull } from "./fake-github-pulls.ts";
import { HANDLERS } from "./fake-github-rest.ts";
import { allows, Refusal } from "./fake-github-rules.ts";
import { operationsFor, runGraphql } from "./fake-github-schema.ts";

export const JOB_LOGIN = "github-actions[bot]";
export const REVIEW_PERMISSIONS = { contents: "read", "pull-requests": "write", statuses: "write" };
export const AUDIT_PERMISSIONS = { contents: "read", issues: "write", "security-events": "write" };

const OPERATIONS = operationsFor(Object.keys(HANDLERS));

/** Replies for `hub.fault`. A fault may also be "drop" (no reply), "cut" (half of one) or "hang". */
export const FAULTS = {
  status: (status, message = "Server Error") => ({ status, body: { message } }),
  unprocessable: (reason) => ({ status: 422, body: { message: "Unprocessable Entity", errors: [reason] } }),
  graphql: (type, message = "It failed.") => ({ status: 200, body: { data: null, errors: [{ type, message }] } }),
  secondaryLimit: (seconds, status = 403) => ({
    status,
    headers: { "retry-after": String(seconds) },
    body: { message: "You have exceeded a secondary rate limit." },
  }),
  primaryLimit: (seconds) => ({
    status: 403,
    headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Math.floor(Date.now() / 1000) + seconds) },
    body: { message: "API rate limit exceeded for installation." },
  }),
};

function paged(items, url) {
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
  const page = Number(url.searchParams.get("page") ?? 1);
  const next = new URL(url);
  next.searchParams.set("page", page + 1);
  const headers = page * size < items.length ? { link: `<${next}>; rel="next"` } : {};
  return { value: items.slice((page - 1) * size, page * size), headers };
}

function answerRest(hub, operation, { url, path, body, token, headers: { accept } }) {
  const query = Object.fromEntries(url.searchParams);
  operation.checkRequest(query, body);
  const groups = Object.entries(operation.pattern.exec(path).groups ?? {});
  const params = Object.fromEntries(groups.map(([name, value]) => [name, decodeURIComponent(value)]));
  const [permission, status, handle] = HANDLERS[operation.id];
  if (params.repo && `${params.owner}/${params.repo}` !== hub.repo) throw new Refusal(404, "Not Found");
  if (permission && !allows(token, permission)) throw new Refusal(403, "Resource not accessible by integration");
  const result = handle(hub, { ...params, ...query, ...body, accept }, token);
  if (Buffer.isBuffer(result)) return { status, headers: { "content-type": "application/sarif+json" }, raw: result };
  const { value, headers } = Array.isArray(result) ? paged(result, url) : { value: result };
  return { status, headers, body: operation.completeReply(status, value) };
}

function send(response, reply, real) {
  if (reply === "hang") return;
  if (reply === "drop") return response.destroy();
  const {
    status,
    headers,
    body,
    raw = JSON.stringify(body) ?? "",
  } = reply === "cut" ? (real ?? { status: 200, body: [] }) : reply;
  response.writeHead(status, { ...(body && { "content-type": "application/json; charset=utf-8" }), ...headers });
  if (reply === "cut") response.write(raw.slice(0, raw.length / 2), () => response.destroy());
  else response.end(raw);
}

/**
 * GitHub on loopback, for one repository whose first commit holds `files` (or which starts as the repository in
 * `source`, at `sourceCommit`). It needs no test framework. `close` throws if a request or a reply broke GitHub's schemas.
 */
export async function startGitHub({ files = {}, source, sourceCommit, isPrivate = true, enterprise = false } = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "cline-review-github-")));
  const server = createServer((request, response) => receive(request, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const [apiPath, graphqlPath] = enterprise ? ["/api/v3", "/api/graphql"] : ["", "/graphql"];
  const [repo, tokens, repositories] = ["acme/shop", new Map(), createRepositories(dir, source)];
  // Real ids no longer fit in 32 bits.
  let [lastId, lastNumber] = [5_000_000_000, 6];

  const hub = {
    ...{ dir, url, repo, repoUrl: `${url}/${repo}`, repositories, isPrivate, hasIssues: true, anyCommit: true },
    ...{ pulls: new Map(), issues: [], issueComments: [], statuses: [], reactions: [], analyses: [], alerts: [] },
    env: { GITHUB_SERVER_URL: url, GITHUB_API_URL: url + apiPath, GITHUB_GRAPHQL_URL: url + graphqlPath },
    people: { maintainer: "write", reader: "read" },
    /** Each is `{ operation, method, path, body }`. The operation is GitHub's id, or "graphql" or "git". */
    requests: [],
    violations: [],
    /** Each `(request, "before" | "after")` runs around a request's effect, and may give a fault to answer with. */
    hooks: [],
    nextId: () => ++lastId,
    nextNumber: () => ++lastNumber,
    user: (login) => ({ login, type: login.endsWith("[bot]") ? "Bot" : "User" }),

    token(permissions = REVIEW_PERMISSIONS, login = JOB_LOGIN) {
      const token = `${["ghs", "test"].join("_")}.${randomUUID()}`;
      tokens.set(token, { login, permissions });
      return token;
    },
    /** `fault` is a reply, or a function of the request that may give one or only act. */
    fault(operation, fault, { when = "before", times = 1 } = {}) {
      let left = times;
      hub.hooks.push((request, phase) => {
        if (request.operation !== operation || phase !== when || left-- <= 0) return undefined;
        return typeof fault === "function" ? fault(request) : fault;
      });
    },
    /** The operations that tried to change something since the last call. */
    takeWrites: () =>
      hub.requests
        .splice(0)
        .filter(({ method, operation, body }) => method !== "GET" && operation !== "git" && !/^query/.test(body?.query))
        .map(({ operation }) => operation),
    tip: () => repositories.bare("rev-parse", "main"),
    pushBase(edits, branch = "main") {
      const commit = repositories.commit(hub.tip(), edits, "-m", "On the base");
      repositories.push({ [`refs/heads/${branch}`]: commit });
      return commit;
    },
    /** `change` is the files to commit, or a commit of the source. */
    openPull(change, options = {}) {
      const pull = createPull(hub, change, options);
      hub.pulls.set(pull.number, pull);
      return pull;
    },
    event: (name = "schedule", payload = {}) => ({ name, payload, actor: "maintainer", ref: "refs/heads/main" }),
    close() {
      server.close().closeAllConnections();
      rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
      if (hub.violations.length > 0) throw new Error(`GitHub's rules were broken:\n${hub.violations.join("\n")}`);
    },
  };
  repositories.push({ "refs/heads/main": sourceCommit ?? repositories.commit(undefined, files, "-m", "Start") });

  function tokenOf({ headersDistinct: { authorization = [] } }) {
    if (authorization.length > 1) throw new Refusal(400, "Duplicate header");
    const [scheme, value] = authorization[0]?.split(" ") ?? [];
    if (!value && !hub.isPrivate) return { login: "", permissions: { contents: "read", "pull-requests": "read" } };
    const token = tokens.get(/basic/i.test(scheme) ? atob(value).replace("x-access-token:", "") : value);
    if (!token) throw new Refusal(401, "Bad credentials");
    return token;
  }

  async function answer(incoming, request, { operation, gitPath, bytes }) {
    try {
      const token = tokenOf(incoming);
      if (gitPath && !allows(token, "contents: read")) throw new Refusal(403, "Forbidden");
      if (gitPath) return await serveGit(repositories.bareDir, incoming, gitPath, bytes, hub);
      if (!incoming.headers["user-agent"] || !incoming.headers["x-github-api-version"])
        throw new Error("A header is missing");
      if (request.operation === "graphql")
        return { status: 200, body: runGraphql(request.body, graphqlRoot(hub, token)) };
      if (!operation) throw new Error("No such operation");
      return answerRest(hub, operation, { ...request, token, headers: incoming.headers });
    } catch (error) {
      if (error instanceof Refusal) return error.reply;
      hub.violations.push(`${request.method} ${request.path}: ${error.message}`);
      return FAULTS.status(400, error.message);
    }
  }

  async function receive(incoming, response) {
    const [{ method }, target, bytes] = [incoming, new URL(incoming.url, url), await buffer(incoming)];
    const gitPath = target.pathname.split(`/${repo}.git`)[1];
    const path = target.pathname.startsWith(`${apiPath}/`) ? target.pathname.slice(apiPath.length) : "";
    const operation = OPERATIONS.find((one) => one.method === method && one.pattern.test(path));
    const name = gitPath ? "git" : target.pathname === graphqlPath ? "graphql" : operation?.id;
    const body = !gitPath && bytes.length > 0 ? JSON.parse(bytes) : undefined;
    const request = { operation: name, method, path, url: target, body };
    hub.requests.push(request);
    const faultAt = async (phase) => (await Promise.all(hub.hooks.map((hook) => hook(request, phase)))).find(isFault);
    const early = await faultAt("before");
    if (early) return send(response, early);
    const reply = await answer(incoming, request, { operation, gitPath, bytes });
    send(response, (await faultAt("after")) ?? reply, reply);
  }

  return hub;
}

const isFault = (value) => ["drop", "cut", "hang"].includes(value) || value?.status;
