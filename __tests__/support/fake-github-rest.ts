import { gunzipSync } from "node:zlib";
import { isReply, placedAtHead } from "./fake-github-pulls.ts";
import { checkAnchor, checkBody, found, Refusal, unprocessable } from "./fake-github-rules.ts";

const byId = (items, id) => found(items.find((item) => item.id === Number(id)));
const pullOf = (hub, { pull_number, issue_number }) => found(hub.pulls.get(Number(pull_number ?? issue_number)));
const issueOf = (hub, { issue_number }) => found(hub.issues.find(({ number }) => number === Number(issue_number)));
const allOf = (hub, list) => [...hub.pulls.values()].flatMap((pull) => pull[list]);

function own(item, { login }) {
  if (item.user.login !== login) throw new Refusal(403, "Resource not accessible by integration");
  return item;
}

function commitOf(hub, name) {
  try {
    return hub.repositories.bare("rev-parse", "--verify", `${name}^{commit}`);
  } catch {
    throw new Refusal(404, "Not Found");
  }
}

function compare(hub, { basehead, per_page = 250 }) {
  const { bare } = hub.repositories;
  const [base, head] = basehead.split("...").map((name) => commitOf(hub, name));
  const log = bare("log", "--reverse", "--format=%H%x00%P%x00%s", `${base}..${head}`).split("\n").filter(Boolean);
  const commits = log.slice(0, per_page).map((line) => {
    const [sha, parents, message] = line.split("\0");
    return { sha, commit: { message }, parents: parents.split(" ").map((parent) => ({ sha: parent })) };
  });
  return { merge_base_commit: { sha: bare("merge-base", base, head) }, commits, total_commits: log.length };
}

function createReview(hub, { body = "", event, commit_id, comments = [], ...params }, { login }) {
  const pull = pullOf(hub, params);
  if (event !== "COMMENT") throw new Error(`A reviewer only comments, but the event is ${event}`);
  if (!commit_id) throw new Error("A review must name the commit that was read");
  if (!body) throw unprocessable("Body is required");
  if (pull.reviews.some(({ state, user }) => state === "PENDING" && user.login === login)) {
    throw unprocessable("User can only have one pending review per pull request");
  }
  if (comments.length > 32) throw unprocessable("was submitted too quickly");
  for (const comment of comments) checkAnchor(pull.files(), comment);
  return pull.addReview(login, body, { commit_id, comments });
}

function react(list) {
  return (hub, { comment_id, content }) => {
    hub.reactions.push({ comment: byId(allOf(hub, list), comment_id).id, content });
    return { content };
  };
}

function createIssue(hub, { title, body }, { login }) {
  if (!hub.hasIssues) throw new Refusal(410, "Issues has been disabled in this repository.");
  const number = hub.nextNumber();
  const [user, html_url] = [hub.user(login), `${hub.repoUrl}/issues/${number}`];
  hub.issues.push({ id: hub.nextId(), number, title, body: checkBody(body), state: "open", user, html_url });
  return hub.issues.at(-1);
}

/** As in code scanning, an alert is known by its rule, file and line hash, and closes when an upload lacks it. */
function uploadSarif(hub, { sarif, commit_sha, ref }) {
  commitOf(hub, commit_sha);
  const [run] = JSON.parse(gunzipSync(Buffer.from(sarif, "base64"))).runs;
  if (run.invocations?.some((one) => !one.executionSuccessful)) return { id: "unsuccessful" };
  const category = run.automationDetails.id.replace(/\/[^/]*$/, "");
  const previous = hub.alerts.filter((alert) => alert.category === category && alert.state === "open");
  for (const alert of previous) alert.state = "fixed";
  const results = run.results.map(({ ruleId, level, message, locations, relatedLocations, partialFingerprints }) => {
    const { primaryLocationLineHash } = partialFingerprints;
    const path = locations[0].physicalLocation.artifactLocation.uri;
    const key = JSON.stringify([category, ruleId, path, primaryLocationLineHash]);
    if (!hub.alerts.some((alert) => alert.key === key))
      hub.alerts.push({ number: hub.alerts.length + 1, key, category, path });
    const alert = hub.alerts.find((one) => one.key === key);
    Object.assign(alert, { ruleId, text: message.text, state: alert.state === "dismissed" ? "dismissed" : "open" });
    // GitHub gives back only the parts that it uses.
    const [properties, fingerprints] = [{ "github/alertNumber": alert.number }, { primaryLocationLineHash }];
    return {
      ruleId,
      level,
      message: { text: message.text },
      locations,
      relatedLocations,
      partialFingerprints: fingerprints,
      properties,
    };
  });
  const tool = { name: run.tool.driver.name };
  const log = { version: "2.1.0", runs: [{ tool: { driver: tool }, results }] };
  hub.analyses.unshift({ id: hub.nextId(), ref, commit_sha, category, tool, log, polls: 0 });
  return { id: String(hub.analyses[0].id) };
}

const [READ_PULLS, WRITE_PULLS] = ["pull-requests: read", "pull-requests: write"];
const [READ_ALERTS, WRITE_ALERTS] = ["security-events: read", "security-events: write"];

/** By GitHub's operation id: the permission that is needed, the status of a success, and what it does. */
export const HANDLERS = {
  "users/get-authenticated": [
    "",
    200,
    (hub, _params, { login }) => {
      if (login.endsWith("[bot]")) throw new Refusal(403, "Resource not accessible by integration");
      return hub.user(login);
    },
  ],
  "repos/get": ["", 200, (hub) => ({ default_branch: "main", private: hub.isPrivate, html_url: hub.repoUrl })],
  "repos/get-collaborator-permission-level": [
    "",
    200,
    (hub, { username }) => ({ permission: hub.people[username] ?? found(!hub.isPrivate && "read") }),
  ],
  "git/get-ref": ["contents: read", 200, (hub, { ref }) => ({ object: { sha: commitOf(hub, `refs/${ref}`) } })],
  "repos/compare-commits-with-basehead": ["contents: read", 200, compare],
  "repos/create-commit-status": [
    "statuses: write",
    201,
    (hub, { sha, state, context, description }) => {
      if (description.length > 140) throw unprocessable("description is too long (maximum is 140 characters)");
      hub.statuses.push({ sha: commitOf(hub, sha), state, context, description });
      return { state, context };
    },
  ],
  "repos/list-commit-statuses-for-ref": [
    "statuses: read",
    200,
    (hub, { ref }) => hub.statuses.flatMap(({ sha, ...status }) => (sha === ref ? status : [])).reverse(),
  ],

  "pulls/get": [READ_PULLS, 200, (hub, params) => pullOf(hub, params).toJSON()],
  "pulls/list-files": [READ_PULLS, 200, (hub, params) => pullOf(hub, params).files().slice(0, 3000)],
  "pulls/list-reviews": [
    READ_PULLS,
    200,
    (hub, params, { login }) =>
      pullOf(hub, params).reviews.filter((one) => one.state !== "PENDING" || one.user.login === login),
  ],
  "pulls/get-review": [READ_PULLS, 200, (hub, params) => byId(pullOf(hub, params).reviews, params.review_id)],
  "pulls/create-review": [WRITE_PULLS, 200, createReview],
  "pulls/update-review": [
    WRITE_PULLS,
    200,
    (hub, params, token) =>
      Object.assign(own(byId(pullOf(hub, params).reviews, params.review_id), token), { body: checkBody(params.body) }),
  ],
  "pulls/delete-pending-review": [
    WRITE_PULLS,
    200,
    (hub, params, token) => {
      const { reviews } = pullOf(hub, params);
      const review = own(byId(reviews, params.review_id), token);
      if (review.state !== "PENDING") throw unprocessable("Can not delete a non-pending pull request review");
      return reviews.splice(reviews.indexOf(review), 1)[0];
    },
  ],
  "pulls/list-review-comments": [
    READ_PULLS,
    200,
    (hub, params) => pullOf(hub, params).inline.map((comment) => placedAtHead(hub, pullOf(hub, params), comment)),
  ],
  "pulls/update-review-comment": [
    WRITE_PULLS,
    200,
    (hub, { comment_id, body }, token) =>
      Object.assign(own(byId(allOf(hub, "inline"), comment_id), token), { body: checkBody(body) }),
  ],
  "pulls/delete-review-comment": [
    WRITE_PULLS,
    204,
    (hub, { comment_id }, token) => {
      const comment = own(byId(allOf(hub, "inline"), comment_id), token);
      for (const pull of hub.pulls.values()) pull.inline = pull.inline.filter((other) => other !== comment);
    },
  ],
  "pulls/create-reply-for-review-comment": [
    WRITE_PULLS,
    201,
    (hub, params, { login }) => {
      const thread = byId(pullOf(hub, params).inline, params.comment_id);
      if (isReply(thread)) throw unprocessable("Replies to replies are not supported");
      return pullOf(hub, params).reply(login, thread, params.body).payload.comment;
    },
  ],
  "reactions/create-for-issue-comment": [WRITE_PULLS, 201, react("comments")],
  "reactions/create-for-pull-request-review-comment": [WRITE_PULLS, 201, react("inline")],
  "issues/list-comments": [
    "",
    200,
    (hub, { issue_number }) => hub.pulls.get(Number(issue_number))?.comments ?? hub.issueComments,
  ],
  "issues/create-comment": [
    WRITE_PULLS,
    201,
    (hub, params, { login }) => pullOf(hub, params).say(login, params.body).payload.comment,
  ],

  "issues/list-for-repo": [
    "issues: read",
    200,
    (hub, { creator, state = "open" }) =>
      hub.issues.filter((issue) => (!creator || issue.user.login === creator) && ["all", issue.state].includes(state)),
  ],
  "issues/get": ["issues: read", 200, issueOf],
  "issues/create": ["issues: write", 201, createIssue],
  "issues/update": [
    "issues: write",
    200,
    (hub, { body, state, ...params }) => Object.assign(issueOf(hub, params), { body: checkBody(body), state }),
  ],

  "code-scanning/upload-sarif": [WRITE_ALERTS, 202, uploadSarif],
  "code-scanning/get-sarif": [
    READ_ALERTS,
    200,
    (hub, { sarif_id }) =>
      sarif_id === "unsuccessful"
        ? { processing_status: "failed", errors: ["unsuccessful execution"] }
        : { processing_status: byId(hub.analyses, sarif_id).polls++ > 0 ? "complete" : "pending" },
  ],
  "code-scanning/list-recent-analyses": [
    READ_ALERTS,
    200,
    (hub, { ref, tool_name }) => {
      if (hub.analyses.length === 0) throw new Refusal(404, "no analysis found");
      const matches = hub.analyses.filter((analysis) => analysis.ref === ref && analysis.tool.name === tool_name);
      return matches.map(({ id, commit_sha, category }) => ({ id, commit_sha, category, ref }));
    },
  ],
  "code-scanning/get-analysis": [
    READ_ALERTS,
    200,
    (hub, { analysis_id, accept }) => {
      const { id, log } = byId(hub.analyses, analysis_id);
      return accept.includes("sarif") ? Buffer.from(JSON.stringify(log)) : { id };
    },
  ],
  "code-scanning/list-alerts-for-repo": [
    READ_ALERTS,
    200,
    (hub, params) => hub.alerts.flatMap(({ number, state }) => (state === params.state ? { number, state } : [])),
  ],
};
