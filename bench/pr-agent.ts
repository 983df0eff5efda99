import { existsSync, globSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { BASE, git, HEAD } from "./repository.ts";
import { existing, type Reviewer, TIMEOUT_SECONDS, toComment } from "./reviewers.ts";

interface Issue {
  relevant_file: string;
  issue_header: string;
  issue_content: string;
  start_line: number;
}

/** Left alone, litellm downloads price lists and tokenizers. Any other HTTPS request dies at the loopback proxy. */
const offline = (url: string, encodings: string): Record<string, string> => ({
  LITELLM_MODE: "PRODUCTION",
  LITELLM_LOCAL_MODEL_COST_MAP: "True",
  LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True",
  HF_HUB_OFFLINE: "1",
  TIKTOKEN_CACHE_DIR: encodings,
  HTTPS_PROXY: url,
});

/** PR-Agent's `review` of a plain diff, with its default prompts and limits. */
export function prAgent(executable: string): Reviewer {
  const program = realpathSync(
    existing(executable, "Give --pr-agent the pr-agent executable of a virtual environment."),
  );
  const environment = join(program, "..", "..");
  const pattern = "{lib/*,Lib}/site-packages/litellm/litellm_core_utils/tokenizers";
  const [encodings] = globSync(pattern, { cwd: environment });
  if (!encodings) throw new Error(`${environment} lacks litellm's tokenizers, without which PR-Agent goes online.`);

  return {
    async command({ cwd, scratch, url, model }) {
      const diff = join(scratch, "change.diff");
      await git(cwd, ["diff-tree", "-p", "-M", `--output=${diff}`, BASE, HEAD]);
      return {
        argv: [program, "--diff-file", diff, "--json-output", join(scratch, "review.json"), "review"],
        cwd,
        env: {
          ...offline(url, join(environment, encodings)),
          OPENAI__API_BASE: url,
          OPENAI__KEY: "added-by-the-proxy",
          CONFIG__MODEL: `openai/${model}`,
          CONFIG__FALLBACK_MODELS: "[]",
          // It refuses an unknown model without a window size; its own cap of 32,000 tokens still applies.
          CONFIG__CUSTOM_MODEL_MAX_TOKENS: "128000",
          CONFIG__AI_TIMEOUT: TIMEOUT_SECONDS,
        },
      };
    },
    comments(_outcome, { scratch }) {
      const file = join(scratch, "review.json");
      if (!existsSync(file)) throw new Error("PR-Agent wrote no review.");
      const issues: Issue[] = JSON.parse(readFileSync(file, "utf8")).review.key_issues_to_review ?? [];
      return issues.map(({ relevant_file, start_line, issue_header: title, issue_content: message }) =>
        toComment({ path: relevant_file.trim(), line: Number(start_line), side: "RIGHT", title, message }),
      );
    },
  };
}
