import { renderComment } from "../report/comment.ts";
import type { Finding, Report } from "../report/report.ts";
import { inlineCode } from "../report/safe-text.ts";
import { messageOf } from "../support/errors.ts";
import { plural } from "../support/text.ts";
import type { InlineComment } from "./anchors.ts";
import { type Conversation, type Post, readConversation, toPost } from "./conversation.ts";
import { explain, statusOf, writeOnce } from "./failures.ts";
import { firstLine, markedBody, marker } from "./marker.ts";
import { isBot, ownLogin } from "./people.ts";
import { fileLinker, getPull } from "./pull.ts";
import type { PullRun } from "./summary.ts";

/** A review's body, given which findings get an inline comment. */
export type BodyFor = (inline: Set<string>) => string;

// Keeps the marker small. Findings past this are still told apart by the summary's memory.
const MAX_LISTED_IDS = 200;

/** Every review after the first points to the summary, and spells out only what has no inline comment. */
export function followUpBody(run: PullRun, report: Report, findings: Finding[], summaryUrl: string): BodyFor {
  const { head } = run.pull;
  const ids = findings.slice(0, MAX_LISTED_IDS).map(({ id }) => id);
  const linkTo = fileLinker(run.pull.repoUrl, report);
  const opening = `${plural(findings.length, "new finding")} in ${head.slice(0, 7)}. The [summary](${summaryUrl}) lists all that are open.`;
  return (inline) =>
    markedBody(marker("review", run.name, head, ...ids), (maxBytes) =>
      findings
        .filter(({ id }) => !inline.has(id))
        .map((one) => `\n\n---\n\n[${inlineCode(`${one.path}:${one.line}`)}](${linkTo(one)})\n\n${renderComment(one)}`)
        .reduce((body, next) => (Buffer.byteLength(body + next) <= maxBytes ? body + next : body), opening),
    );
}

async function createReview(
  run: PullRun,
  body: string,
  comments: InlineComment[],
  before: Conversation,
): Promise<Post> {
  const { api, pull, name } = run;
  return writeOnce(
    api,
    async () => {
      const review = { commit_id: pull.head, event: "COMMENT", body, comments } as const;
      const { data } = await api.octokit.rest.pulls.createReview({ ...api.repo, pull_number: pull.number, ...review });
      api.known.login ??= data.user?.login;
      return toPost(data, name, api.known.login);
    },
    async () => {
      const { reviews } = await readConversation(api, pull.number, name);
      const isNew = ({ id }: Post): boolean => !before.reviews.some((earlier) => earlier.id === id);
      return reviews.find((review) => isNew(review) && firstLine(review.body) === firstLine(body));
    },
  );
}

/** A draft blocks every other review by its account. A bot's is a leftover; a person's is not ours to delete. */
async function discardDraft({ api, pull, name }: PullRun): Promise<void> {
  const login = await ownLogin(api);
  if (!isBot(login)) throw new Error(`${login} has a pending review on this pull request. Submit or discard it first`);
  const { draftReviewId: review_id } = await readConversation(api, pull.number, name);
  if (review_id) await api.octokit.rest.pulls.deletePendingReview({ ...api.repo, pull_number: pull.number, review_id });
}

/** Posts one review, always as a COMMENT. If GitHub refuses the inline comments, the findings go in the body. */
export async function postReview(
  run: PullRun,
  bodyFor: BodyFor,
  comments: Map<string, InlineComment>,
  before: Conversation,
): Promise<Post> {
  const send = (inline: Map<string, InlineComment>): Promise<Post> =>
    createReview(run, bodyFor(new Set(inline.keys())), [...inline.values()], before);
  return send(comments)
    .catch(async (error) => {
      if (statusOf(error) !== 422 || !/one pending review/i.test(messageOf(error))) throw error;
      await discardDraft(run);
      return send(comments);
    })
    .catch(async (error) => {
      if (statusOf(error) !== 422 || comments.size === 0) throw error;
      if ((await getPull(run.api, run.pull.number)).head !== run.pull.head) throw error;
      run.warnings.add(`GitHub refused the inline comments, so the findings are in the review: ${messageOf(error)}`);
      return send(new Map());
    })
    .catch(explain("post the review", "pull-requests: write"));
}
