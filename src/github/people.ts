import { messageOf } from "../support/errors.ts";
import { type Api, graphql } from "./api.ts";
import { explain, ifMissing } from "./failures.ts";

const JOB_LOGIN = "github-actions[bot]";

export function isBot(login: string): boolean {
  return login.endsWith("[bot]");
}

/** REST names the owner of a personal token only. Any other token is the job's, unless an App could be the author. */
async function loginWithoutGraphql(api: Api, authors: string[] | undefined): Promise<string | undefined> {
  try {
    return (await api.octokit.rest.users.getAuthenticated()).data.login;
  } catch (error) {
    const noOtherBot = authors?.every((login) => login === JOB_LOGIN || !isBot(login));
    return noOtherBot && /not accessible by integration/i.test(messageOf(error)) ? JOB_LOGIN : undefined;
  }
}

/** Who the token writes as. `authors` are all who have posted this reviewer's marker, where that is known. */
export async function ownLogin(api: Api, authors?: string[]): Promise<string> {
  api.known.login ??= await graphql<{ viewer: { login: string } }>(api, "query { viewer { login } }").then(
    ({ viewer }) => viewer.login,
    async (error) =>
      (await loginWithoutGraphql(api, authors)) ?? explain("learn whose token this is", "contents: read")(error),
  );
  return api.known.login;
}

/** A comment's author_association is no permission, so GitHub is asked. */
export function canWrite(api: Api, login: string): Promise<boolean> {
  if (!login || isBot(login)) return Promise.resolve(false);
  const answer =
    api.known.writers.get(login) ??
    api.octokit.rest.repos
      .getCollaboratorPermissionLevel({ ...api.repo, username: login })
      .catch(ifMissing)
      .then((reply) => ["admin", "write"].includes(reply?.data.permission ?? ""))
      .catch(explain(`check the permission of ${login}`, "contents: read"));
  api.known.writers.set(login, answer);
  return answer;
}
