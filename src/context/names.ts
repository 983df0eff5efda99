import { isComment } from "./outline.ts";

export interface Mention {
  name: string;
  isCall: boolean;
  /** Reached through something else, as in `a.b`, `a->b` or `@b`. */
  isMember: boolean;
}

const MAX_LINE_LENGTH = 500;

const KEYWORDS = new Set(
  `abstract and any assert async auto await bool boolean break byte case catch chan char class const continue def default
  defer define del delete double elif else elsif end endif enum err error except export extends extern false False final
  finally float for foreach from func function ifdef ifndef impl implements import include instanceof int interface
  lambda len let long loop match module mut namespace new nil None not null NULL nullptr number object override package
  pass private protected pub public raise range readonly ref require rescue return self Self short sizeof Some static str
  string String struct super switch then this throw throws trait true True try type typedef typeof undefined unless
  unsafe unsigned use using var virtual void when where while with yield`.split(/\s+/),
);

export const isKeyword = (word: string): boolean => KEYWORDS.has(word);

/** A line without its comment and the text of its strings. What a string interpolates stays. */
function codeOf(line: string): string {
  if (line.length > MAX_LINE_LENGTH || isComment(line)) return "";
  return line.replace(
    /"(?:[^"\\]|\\.)*"|(?<![&<])'(?:[^'\\]|\\.)*'|`[^`]*`|\/\*.*?(?:\*\/|$)|\s(?:\/\/|# ).*/g,
    (text) => ` ${text.match(/\{[^{}]*\}/g)?.join(" ") ?? ""}`,
  );
}

export function mentionsIn(line: string): Mention[] {
  return [...codeOf(line).matchAll(/(\.|->|@)?\b([A-Za-z_]\w{2,})([?!]?\()?/g)].flatMap(
    ([, member, name = "", call]) =>
      KEYWORDS.has(name) && !(call && member) ? [] : { name, isCall: Boolean(call), isMember: Boolean(member) },
  );
}

export function isImport(line: string): boolean {
  return /^\s*(import\b|from \S+ import\b|(pub )?use |using [\w.]+;|# *include\b|require|(export|\}).* from ["']|(\w+ )?"[\w./-]+"$)|\brequire\(/.test(
    line.slice(0, MAX_LINE_LENGTH),
  );
}

/** Whether a line does something with a name, and does not just import, list or talk about it. */
export function uses(line: string, name: string): boolean {
  if (!line.includes(name) || isImport(line) || /^\s*\w+,$/.test(line)) return false;
  return mentionsIn(line).some((mention) => mention.name === name);
}
