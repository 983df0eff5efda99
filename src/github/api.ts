import http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { GitHub } from "@actions/github/lib/utils";
import { retry } from "@octokit/plugin-retry";
import { type ThrottlingOptions, throttling } from "@octokit/plugin-throttling";
import { abortAt, unlessAborted } from "./time-limits.ts";

/** One repository on one GitHub, for one run. */
export interface Api {
  octokit: InstanceType<typeof GitHub>;
  repo: { owner: string; repo: string };
  token: string | undefined;
  graphqlUrl: string;
  /** A wait that, like every call, fails when the run's time is up. */
  pause(milliseconds: number): Promise<void>;
  /** Answers that hold for the whole run. */
  known: { login?: string; writers: Map<string, Promise<boolean>> };
}

export interface ApiOptions {
  /** OWNER/NAME */
  repo: string;
  token: string | undefined;
  /** No call or wait goes on past this time, in epoch milliseconds, or past the signal. */
  endsAt: number;
  signal?: AbortSignal;
}

// GitHub gives up on a request after 10 seconds; the rest is for the transfer.
const CALL_MILLISECONDS = 30_000;
const RETRIES = 2;

// The plugin's own queues hold every write and query back for seconds. A run makes a handful, one after another.
const UNPACED = { key: () => ({ schedule: async () => {} }) } as unknown as ThrottlingOptions["write"];

/** Octokit takes a reply that breaks off for an empty one, so the body is read here, where that is a failure. */
async function fetchWhole(url: string, init: RequestInit, limit: AbortSignal): Promise<Response> {
  const signal = AbortSignal.any([limit, abortAt(Date.now() + CALL_MILLISECONDS, "GitHub did not answer in time")]);
  const response = await fetch(url, { ...init, signal });
  const body = await response.arrayBuffer();
  return new Response(body.byteLength > 0 ? body : null, { status: response.status, headers: [...response.headers] });
}

export function connect({ repo: fullName, token, endsAt, signal }: ApiOptions): Api {
  const [, owner, repo] = /^([\w.-]+)\/([\w.-]+)$/.exec(fullName) ?? [];
  if (!owner || !repo) throw new Error(`The repository must be OWNER/NAME, but is ${JSON.stringify(fullName)}.`);
  const baseUrl = (process.env.GITHUB_API_URL || "https://api.github.com").replace(/\/+$/, "");
  const graphqlUrl = process.env.GITHUB_GRAPHQL_URL || `${baseUrl.replace(/\/v3$/, "")}/graphql`;
  const limit = AbortSignal.any([
    abortAt(endsAt, "GitHub did not answer before the timeout"),
    ...(signal ? [signal] : []),
  ]);
  const worthWaiting = (seconds: number, _options: unknown, _octokit: unknown, retries: number): boolean =>
    retries < RETRIES && Date.now() + (seconds + 1) * 1000 < endsAt;

  // By itself, fetch ignores the proxy variables.
  http.setGlobalProxyFromEnv?.();
  const octokit = new (GitHub.plugin(retry, throttling))({
    auth: token,
    baseUrl,
    userAgent: "cline-review",
    request: { fetch: (url: string, init: RequestInit) => fetchWhole(url, init, limit) },
    retry: { retries: RETRIES, retryAfterBaseValue: 500, doNotRetry: [400, 401, 403, 404, 409, 410, 422, 429, 451] },
    throttle: { onRateLimit: worthWaiting, onSecondaryRateLimit: worthWaiting, write: UNPACED, notifications: UNPACED },
  });
  octokit.hook.wrap("request", (request, options) => {
    const reads = options.method === "GET" || String(options.query).startsWith("query");
    // A write that failed may still have taken effect: see writeOnce.
    options.request = { ...options.request, ...(!reads && { retries: 0 }) };
    options.headers["x-github-api-version"] = "2022-11-28";
    return unlessAborted(Promise.resolve(request(options)), limit);
  });
  const pause = (milliseconds: number): Promise<void> => unlessAborted(sleep(milliseconds), limit);
  return { octokit, repo: { owner, repo }, token, graphqlUrl, pause, known: { writers: new Map() } };
}

/** GraphQL reports its failures inside a 200. */
export async function graphql<T>(api: Api, query: string, variables: object = {}): Promise<T> {
  const { data: reply } = await api.octokit.request({ method: "POST", url: api.graphqlUrl, query, variables });
  const errors: { type?: string; message: string }[] = reply?.errors ?? [];
  if (errors.length === 0 && reply?.data) return reply.data;
  const message = errors.map((error) => error.message).join(" ") || "The GraphQL reply was empty.";
  throw Object.assign(new Error(message), errors.some(({ type }) => type === "FORBIDDEN") && { status: 403 });
}
