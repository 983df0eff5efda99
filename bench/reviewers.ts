import { existsSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import type { Command, Outcome } from "./process.ts";
import { BASE, HEAD } from "./repository.ts";

export interface Comment {
  path: string;
  line: number;
  side: string;
  text: string;
  /** Found, but past the reviewer's cap on comments. */
  overflow: boolean;
}

export interface Setting {
  cwd: string;
  /** An empty folder outside the checkout. */
  scratch: string;
  url: string;
  model: string;
}

export interface Reviewer {
  command(setting: Setting): Command | Promise<Command>;
  /** Throws if the review did not finish. */
  comments(outcome: Outcome, setting: Setting): Comment[];
}

interface Finding extends Pick<Comment, "path" | "line" | "side"> {
  title?: string;
  message: string;
  fix?: string;
  suggestion?: string;
}

export const DEFAULT_CLI = join(import.meta.dirname, "..", "dist", "cli.js");
export const COMMITS = ["--base", BASE, "--head", HEAD];

/** A slow endpoint must not count against a reviewer. */
export const TIMEOUT_SECONDS = "14400";

/** One plain paragraph whoever wrote it, so that its form tells a labeller nothing. */
export function toComment({ path, line, side, title, message, fix, suggestion }: Finding, overflow = false): Comment {
  const sentences = [title, message, fix ?? suggestion].map((part) => part?.trim().replace(/(?<![.!?])$/, "."));
  const text = sentences.join(" ").replaceAll("`", "").replace(/\s+/g, " ").trim();
  return { path, line, side, text, overflow };
}

export function existing(path: string, advice: string): string {
  if (!existsSync(path)) throw new Error(`${path} does not exist. ${advice}`);
  return resolve(path);
}

export const modelEnv = ({ url, model }: Pick<Setting, "url" | "model">): Record<string, string> => ({
  REVIEW_PROVIDER: "openai-compatible",
  REVIEW_BASE_URL: url,
  REVIEW_MODEL: model,
  REVIEW_API_KEY: "added-by-the-proxy",
});

export const cliScript = (cli: string): string =>
  existing(cli, "Run `npm run bundle`, or name the command line's script with --cli.");

export function clineReview(cli: string, args: string[]): Reviewer {
  const script = cliScript(cli);
  return {
    command: (setting) => ({
      argv: [process.execPath, script, ...args, "--cwd", setting.cwd, "--format", "json"].concat(
        ["--output-dir", setting.scratch],
        args.some((arg) => arg.startsWith("--timeout")) ? [] : ["--timeout", TIMEOUT_SECONDS],
      ),
      cwd: setting.cwd,
      env: modelEnv(setting),
    }),
    comments({ stdout }) {
      const report: { verdict: string; summary: string; findings: Finding[]; overflow?: Finding[] } =
        JSON.parse(stdout);
      if (["incomplete", "skipped"].includes(report.verdict)) throw new Error(`${report.verdict}: ${report.summary}`);
      return [
        ...report.findings.map((finding) => toComment(finding)),
        ...(report.overflow ?? []).map((finding) => toComment(finding, true)),
      ];
    },
  };
}

export function baseline(folder: string): Reviewer {
  const script = existing(join(folder, "review.mjs"), "Give --baseline the folder of the installed baseline.");
  return {
    command: (setting) => ({
      argv: [process.execPath, script, "--cwd", setting.cwd, ...COMMITS],
      cwd: setting.cwd,
      env: modelEnv(setting),
    }),
    // Its file tools take absolute paths, so a model may report one.
    comments: ({ stdout }, { cwd }) =>
      (JSON.parse(stdout) as Finding[]).map((finding) =>
        toComment({ ...finding, path: relative(cwd, resolve(cwd, finding.path)).replaceAll(sep, "/") }),
      ),
  };
}
