import type { Side } from "../report/report.ts";
import type { Api } from "./api.ts";
import { explain } from "./failures.ts";
import { type Marker, readMarker } from "./marker.ts";
import { ownLogin } from "./people.ts";
import { readStoredState, type StoredState } from "./stored-state.ts";

export interface Post {
  id: number;
  url: string;
  author: string;
  body: string;
  /** Only on what this reviewer posted. */
  marker?: Marker;
}

/** An inline comment of this reviewer, with all that was said under it. */
export interface Thread extends Post {
  findingId: string;
  /** The reviewer has marked it fixed. */
  isFixed: boolean;
  reviewId: number | null;
  path: string;
  side: Side;
  /** Absent once the code has changed. */
  lines?: { line: number; endLine: number };
  replies: Post[];
}

/** A pull request as one reviewer sees it. Every list is oldest first. */
export interface Conversation extends StoredState {
  /** The reviewer's first review, which it keeps current. */
  summary?: Post;
  reviews: Post[];
  threads: Thread[];
  /** Everyone's comments outside the threads. */
  comments: Post[];
  /** A review that the token's owner has begun and not submitted. */
  draftReviewId?: number;
  hasOtherReviewer: boolean;
}

interface RawPost {
  id: number;
  html_url: string;
  body?: string | null;
  user: { login: string } | null;
}

/** A marker counts only under this reviewer's name, and from the token's own account. */
export function toPost(raw: RawPost, name: string, login: string | undefined): Post {
  const [author, marker] = [raw.user?.login ?? "", readMarker(raw.body)];
  const isOwn = author === login && marker?.name === name;
  return { id: raw.id, url: raw.html_url, author, body: raw.body ?? "", marker: isOwn ? marker : undefined };
}

export async function readConversation(api: Api, number: number, name: string): Promise<Conversation> {
  const { paginate, rest } = api.octokit;
  const page = { ...api.repo, per_page: 100 };
  const [allReviews, inline, comments] = await Promise.all([
    paginate(rest.pulls.listReviews, { ...page, pull_number: number }),
    paginate(rest.pulls.listReviewComments, { ...page, pull_number: number }),
    paginate(rest.issues.listComments, { ...page, issue_number: number }),
  ]).catch(explain("read the pull request's reviews and comments", "pull-requests: read"));

  const claims = [...allReviews, ...inline, ...comments].filter(({ body }) => readMarker(body)?.name === name);
  const authors = claims.map(({ user }) => user?.login ?? "");
  const login = api.token && claims.length > 0 ? await ownLogin(api, authors) : undefined;
  const post = (raw: RawPost): Post => toPost(raw, name, login);

  const replies = Map.groupBy(inline, (comment) => comment.in_reply_to_id ?? undefined);
  const threads = (replies.get(undefined) ?? []).flatMap((raw): Thread[] => {
    const root = post(raw);
    const [findingId, state] = root.marker?.kind === "finding" ? root.marker.fields : [];
    if (!findingId) return [];
    const lines = raw.line ? { line: raw.start_line ?? raw.line, endLine: raw.line } : undefined;
    const place = { path: raw.path, side: raw.side ?? "RIGHT", lines, reviewId: raw.pull_request_review_id };
    return [
      { ...root, ...place, findingId, isFixed: state === "fixed", replies: replies.get(raw.id)?.map(post) ?? [] },
    ];
  });
  const reviews = allReviews
    .flatMap((raw) => (raw.state === "PENDING" ? [] : post(raw)))
    .filter(({ marker }) => marker);
  const summary = reviews.find(({ marker }) => marker?.kind === "summary");
  return {
    ...(summary?.marker && readStoredState(summary.marker.fields)),
    summary,
    reviews,
    threads,
    comments: comments.map(post),
    draftReviewId: allReviews.find(({ state }) => state === "PENDING")?.id,
    hasOtherReviewer: allReviews.some(({ body }) => (readMarker(body)?.name ?? name) !== name),
  };
}
