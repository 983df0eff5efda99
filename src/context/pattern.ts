import { runInNewContext } from "node:vm";
import { GitError } from "../change/git.ts";
import type { Scope } from "../change/scope.ts";
import { MASK } from "../secrets/secrets.ts";

export const MAX_SEARCH_MS = 20_000;
const MAX_MATCH_MS = 1000;
export const TOO_SLOW = "That search takes too long. Use a simpler pattern.";

const POSIX_CLASSES: Record<string, string> = {
  alpha: "A-Za-z",
  alnum: "A-Za-z0-9",
  digit: "0-9",
  lower: "a-z",
  upper: "A-Z",
  space: "\\s",
};

/** Git finds the files that may match. The expression finds the lines, in text that is already masked. */
export interface Pattern {
  expression: RegExp;
  /** Ways to ask git, tried in order: not every git is built with Perl expressions. */
  queries: { flags: string[]; text: string }[];
}

export function literalPattern(text: string, isWord = false): Pattern {
  const source = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return {
    expression: new RegExp(isWord ? `(?<!\\w)${source}(?!\\w)` : source),
    queries: [{ flags: isWord ? ["-F", "-w"] : ["-F"], text }],
  };
}

/** Undefined if the text is no regular expression. */
export function regexPattern(text: string): Pattern | undefined {
  const body = text.replace(/^\(\?i\)/, "");
  const flags = body === text ? [] : ["-i"];
  const source = body
    .replace(/\[:(\w+):\]/g, (whole, name: string) => POSIX_CLASSES[name] ?? whole)
    .replaceAll("(?P<", "(?<");
  const extended = body.replaceAll("\\d", "[0-9]").replaceAll("(?:", "(").replaceAll("\\b", "");
  try {
    return {
      expression: new RegExp(source, flags.length > 0 ? "i" : ""),
      queries: [
        { flags: [...flags, "-P"], text: `(*ANYCRLF)${body}` },
        { flags: [...flags, "-E"], text: extended },
      ],
    };
  } catch {
    return undefined;
  }
}

/** The head's files that match, whatever the user's configuration and attributes say. */
export async function filesMatching({ git, head }: Scope, { queries }: Pattern): Promise<string[]> {
  const options = ["-l", "-z", "--text", "--full-name", "--no-color", "--no-textconv", "--no-recurse-submodules"];
  const signal = AbortSignal.timeout(MAX_SEARCH_MS);
  for (const { flags, text } of queries) {
    try {
      const listing = await git.text(["grep", ...options, ...flags, "-f", "-", head, "--", ":/"], {
        input: text,
        signal,
      });
      return listing.split("\0").flatMap((entry) => entry.slice(head.length + 1) || []);
    } catch (error) {
      if (signal.aborted) throw new Error(TOO_SLOW);
      if (!(error instanceof GitError)) throw error;
      if (error.code === 1) return [];
    }
  }
  throw new Error("git could not run that search. Use a simpler pattern.");
}

/**
 * Git matched the secret itself, so a pattern such as `mask|guess` would tell whether its guess is right. Beside a
 * mask, only plain words count: those match the real line too, whatever the secret is.
 */
function matches(expression: RegExp, line: string): boolean {
  if (!line.includes(MASK)) return expression.test(line);
  const isPlain = !/[\\^$.*+?([{]/.test(expression.source.replace(/\\\W|\(\?<?!\\w\)/g, ""));
  return isPlain && line.split(MASK).some((part) => expression.test(part));
}

/** For each file, the numbers of its matching lines. Only a script can be stopped in the middle of a match. */
export function linesMatching(files: string[][], { expression }: Pattern): number[][] {
  const run = (): number[][] =>
    files.map((lines) => lines.flatMap((line, i) => (matches(expression, line) ? i + 1 : [])));
  try {
    return runInNewContext("run()", { run }, { timeout: MAX_MATCH_MS });
  } catch {
    throw new Error(TOO_SLOW);
  }
}
