import { changedFiles } from "./fake-github-git.ts";
import { checkBody } from "./fake-github-rules.ts";

export const isReply = (comment) => comment.in_reply_to_id !== undefined;

/** A pull request, with what people can do to it. What starts a workflow gives its event, for `runAction`. */
export function createPull(hub, change, options) {
  const { bare, work, commit, push } = hub.repositories;
  const { number = hub.nextNumber(), branch = `feature-${number}`, base = "main", fork = false } = options;
  const { author = fork ? "outsider" : "maintainer", title = "A change", description = null, draft = false } = options;
  const tip = () => bare("rev-parse", `refs/heads/${base}`);
  const url = `${hub.repoUrl}/pull/${number}`;
  const post = (login, body, anchor) => {
    const id = hub.nextId();
    return { id, user: hub.user(login), body: checkBody(body), html_url: `${url}#${anchor}${id}` };
  };
  let files = null;

  function moveTo(head) {
    const before = pull.head;
    Object.assign(pull, { head, baseSha: tip() });
    files = null;
    work("checkout", "-q", "--detach", pull.baseSha);
    work("merge", "-q", "--no-ff", "-m", "Test merge", head);
    const merge = work("rev-parse", "HEAD");
    const own = fork ? {} : { [`refs/heads/${branch}`]: head };
    push({ ...own, [`refs/pull/${number}/head`]: head, [`refs/pull/${number}/merge`]: merge });
    return pull.event(before ? "synchronize" : "opened", { before, after: before && head });
  }

  const eventOf = (name, payload, actor) => ({ name, payload, actor, fork, ref: `refs/pull/${number}/merge` });

  const pull = {
    number,
    url,
    state: "open",
    draft,
    head: undefined,
    baseSha: undefined,
    reviews: [],
    /** Comments on the code, replies too. */
    inline: [],
    /** Comments in the conversation. */
    comments: [],
    /** Who resolved which thread, by the id of its first comment. */
    resolved: new Map(),
    threads: () => pull.inline.filter((comment) => !isReply(comment)),
    files: () => (files ??= changedFiles(bare, pull.baseSha, pull.head)),

    toJSON: () => ({
      number,
      title,
      body: description,
      state: pull.state,
      draft: pull.draft,
      html_url: url,
      user: hub.user(author),
      head: { sha: pull.head, ref: branch, repo: { full_name: fork ? `${author}/shop` : hub.repo } },
      base: { sha: pull.baseSha, ref: base, repo: { full_name: hub.repo, html_url: hub.repoUrl } },
    }),
    event: (action = "synchronize", more = {}) =>
      eventOf("pull_request", { action, number, pull_request: pull.toJSON(), ...more }, author),

    push: (edits, message = "More") => moveTo(commit(pull.head, edits, "-m", message)),
    amend: (edits) => moveTo(commit(pull.head, edits, "--amend", "--no-edit")),
    /** `how` is "rebase" or "merge". */
    update(how) {
      work("checkout", "-q", "--detach", pull.head);
      work(how, "-q", ...(how === "merge" ? ["--no-edit"] : []), tip());
      return moveTo(work("rev-parse", "HEAD"));
    },

    addReview(login, body, { state = "COMMENTED", commit_id = pull.head, comments = [] } = {}) {
      const review = { ...post(login, body, "pullrequestreview-"), state, commit_id };
      const placed = comments.map(({ body: text, ...place }) => ({ ...post(login, text, "discussion_r"), ...place }));
      pull.reviews.push(review);
      pull.inline.push(
        ...placed.map((one) => ({ ...one, pull_request_review_id: review.id, original_commit_id: commit_id })),
      );
      return review;
    },
    say(login, body) {
      const comment = post(login, body, "issuecomment-");
      pull.comments.push(comment);
      const payload = { action: "created", issue: { number, pull_request: { html_url: url } }, comment };
      return { name: "issue_comment", payload, actor: login, ref: "refs/heads/main" };
    },
    reply(login, thread, body) {
      const comment = { ...thread, ...post(login, body, "discussion_r"), in_reply_to_id: thread.id };
      pull.inline.push(comment);
      return eventOf("pull_request_review_comment", { action: "created", pull_request: pull.toJSON(), comment }, login);
    },
    resolve: (login, thread) => void pull.resolved.set(thread.id, login),
  };
  moveTo(typeof change === "string" ? change : commit(tip(), change, "-m", title));
  return pull;
}

/** A comment as it is listed: it follows its code through later pushes, and has no line once that code is gone. */
export function placedAtHead(hub, pull, comment) {
  const { original_commit_id: original, path, line, start_line, side } = comment;
  if (original === pull.head || side === "LEFT") return comment;
  const diff = hub.repositories.bare("diff", "-U0", original, pull.head, "--", `:(literal)${path}`);
  let shift = 0;
  for (const header of diff.matchAll(/^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/gm)) {
    const [start, removed, added] = header.slice(1).map((n) => Number(n ?? 1));
    if (line >= start && line < start + removed) return { ...comment, line: undefined, start_line: undefined };
    if (start < line) shift += added - removed;
  }
  return { ...comment, line: line + shift, start_line: start_line && start_line + shift };
}
