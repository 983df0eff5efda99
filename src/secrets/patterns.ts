import { isPlaceholder, looksRandom, type Match } from "./match.ts";

// Every repeat here is bounded or stops at the next possible start, so a scan is linear on any text.
const TOKENS: [kind: string, pattern: RegExp][] = [
  ["Google API key", /\bAIza[\w-]{35}(?![\w-])/g],
  ["Google OAuth secret", /\bGOCSPX-[\w-]{28}(?![\w-])/g],
  ["OpenRouter key", /\bsk-or-v1-[\da-f]{64}\b/g],
  ["OpenAI key", /\bsk-(?:proj|svcacct|admin)-[\w-]{40,300}/g],
  ["Anthropic key", /\bsk-ant-[a-z]{3,5}\d\d-[\w-]{40,300}/g],
  ["GitHub token", /\bghs_[\w.-]{36,2000}[\w-]/g],
];
const PRIVATE_KEY = /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----((?:[^-]|-(?!----)){60,20000})-----END /g;
const URL_PASSWORD = /(:\/\/[^\s:/@"'`]{0,100}:)([^\s/@"'`]{3,200})@([\w.-]{1,200})/g;
const ASSIGNMENT =
  /(?:passw(?:or)?d|secret|(?:api|access|secret|private)[_-]?key|token)["']?\]?(?:: ?\w{3,6})?[ \t]{0,40}(?::=|=>|[:=])[ \t]{0,40}(["'`]?)([\w+/=.~!@#$%^&*-]{12,200})(?=(.?))/gi;
const VARIABLE = /^[$%<[({:#*]|[{}<>]|\$\(|^%?\w$/;
const LOCAL_HOST = /^(?:[^.]*|127\.[\d.]+|0\.0\.0\.0|.*\.(?:local|localhost|test|invalid|example))$|\bexample\./i;
const CONFIG_FILE = /(?:^|\/)\.env[^/]*$|\.(?:env|ya?ml|properties|ini|conf|cfg|sh)$|Dockerfile$|^$/;

function tokens(text: string): Match[] {
  return TOKENS.flatMap(([kind, pattern]) =>
    Array.from(text.matchAll(pattern), ({ 0: value, index }) => ({
      kind,
      start: index,
      values: [value],
      isHarmless: isPlaceholder(value) || !/[A-Z\d]/.test(value.slice(12)),
    })),
  );
}

/** Each line is a value of its own, so that a hunk from the middle of a key is masked too. */
function privateKeys(text: string): Match[] {
  return [...text.matchAll(PRIVATE_KEY)].flatMap(({ 0: whole, 1: body = "", index }) => {
    const runs = body.replace(/\\+[rn]/g, " ").match(/[A-Za-z\d+/=]{4,}/g) ?? [];
    const lines = runs.filter((run) => run.length >= 40);
    if (lines.join("").length < Math.max(60, runs.join("").length / 3)) return [];
    const lastLine = runs[runs.findLastIndex((run) => run.length >= 40) + 1] ?? "";
    const values = /^[A-Z]?[a-z]*$/.test(lastLine) ? lines : [...lines, lastLine];
    return {
      kind: "private key",
      start: index,
      end: index + whole.length,
      values,
      isHarmless: new Set(lines.join("")).size < 30,
    };
  });
}

function urlPasswords(text: string): Match[] {
  return [...text.matchAll(URL_PASSWORD)].flatMap(({ 1: before = "", 2: value = "", 3: host = "", index }) => {
    if (VARIABLE.test(value) || /^(?:my|your)?[_-]?(?:pass(?:w(?:or)?d)?|pwd|secret|token|x-oauth-basic)$/i.test(value))
      return [];
    const isWord = /^[A-Za-z_.-]+$|^\d+$/.test(value) && value.length < 20;
    const isRandom = looksRandom(value);
    return {
      kind: "password in a URL",
      start: index,
      values: isRandom ? [value] : [],
      inContext: { before, value, after: "@" },
      isPassword: true,
      isHarmless: isWord || isPlaceholder(value) || (LOCAL_HOST.test(host) && !isRandom),
    };
  });
}

/** A generated-looking literal given to a name such as `password` or `api_key`. */
function assignments(text: string, path: string): Match[] {
  return [...text.matchAll(ASSIGNMENT)].flatMap(({ 1: quote, 2: value = "", 3: next = "", index }) => {
    // In code, a value without quotes is an expression.
    const isLiteral = quote ? next === quote : CONFIG_FILE.test(path) && next.trim() === "";
    if (!isLiteral || !looksRandom(value) || /^[$%/.]/.test(value)) return [];
    // Counting up, a publishable key, or a blockchain address.
    const isHarmless = isPlaceholder(value) || /test|mock|12345|abcde|^(?:pk|phc)_|^0x[\da-f]{40}$/i.test(value);
    return { kind: "password or key", start: index, values: [value], isPassword: true, isHarmless };
  });
}

/** What secretlint's preset lacks. */
export function patternMatches(text: string, path: string): Match[] {
  return [...tokens(text), ...privateKeys(text), ...urlPasswords(text), ...assignments(text, path)];
}
