import { readMarker } from "./marker.ts";

export type Command =
  | { name: "review"; full: boolean }
  | { name: "ask"; question: string }
  /** `typed` is false for a reply that dismisses in plain words. */
  | { name: "dismiss"; ids: string[]; reason: string; typed: boolean };

const FINDING_IDS = /^(?:[`,\s]*\b[0-9a-f]{6,64}\b`?)*/i;

const VERDICT = new RegExp(
  [
    String.raw`\b(by design|on purpose|false (positive|alarm)|won'?t ?fix|intentionally|deliberately)\b`,
    String.raw`\bwork(s|ing) as (intended|designed)\b`,
    String.raw`(\bnot|\bisn't) an? (real |actual )?(bug|issue|problem)\b`,
    String.raw`\b(finding|comment) is (wrong|incorrect|mistaken)\b`,
    // "This is intended", but not "intended to be temporary" or "the intended result is 3".
    String.raw`(^|[,:] |\b(is|was|are|as|it's|that's) (the |all |fully )?)(intended|intentional|deliberate|expected)( behaviou?r)?(?=$|\s*[^\w\s]| (here|because|since|as|and|so)\b)`,
  ].join("|"),
);
const DOUBT =
  /n't\b|\b(not|no|never|nor|cannot|dont|isnt|hardly|if|whether|unless|maybe|perhaps|probably|possibly|might|may|could|should|would|doubt|unsure|wonder\w*|thought|assumed|looks|seems|than)\b|^(is|was|are|does|why)\b/;
const AGREEMENT =
  /\b(good|nice) (catch|find)\b|\byou('re| are) right\b|('ll|\bwill|\bneeds? to|\bshould|\blet me|\bplease) (fix|change)\b|\b(fixed|fixing)( (it|this|now|in)\b|[.,!]|$)|\bnow (works|working)\b|\bas (intended|designed) now\b/m;

/** What the author wrote, without what they quoted. */
function ownWords(body: string): string {
  return body.replace(/^\s*>.*$/gm, "").trim();
}

/** Whether a reply says that a finding needs no fix. In doubt it does not, which leaves the finding open. */
export function saysIntended(body: string): boolean {
  const text = ownWords(body)
    .replace(/```.*?```|`[^`\n]*`|"[^"\n]*"|~~.*?~~/gs, " ")
    .replace(/[*_]/g, "")
    .replaceAll("’", "'")
    .toLowerCase();
  if (AGREEMENT.test(text)) return false;
  return text.split(/(?<=[.!?;])\s+|\n/).some((whole) => {
    const sentence = whole.trim().replace(/^(no|nope|nah)\s*[,:–—-]\s*/, "");
    const verdict = VERDICT.exec(sentence);
    return (
      verdict && !/\?\W*$|\b(or|is) not\W*$/.test(sentence) && !DOUBT.test(sentence.slice(0, verdict.index).trim())
    );
  });
}

/** A command starts its comment. What a reviewer posted is never one, though a personal token makes it look human. */
export function parseCommand(body: string, inThread: boolean): Command | undefined {
  if (readMarker(body)) return undefined;
  const text = ownWords(body);
  const [, word, rest = ""] = /^\/(review|ask|dismiss)(?:[:,.!]?\s+(.*)|[.!]?)$/is.exec(text) ?? [];
  switch (word?.toLowerCase()) {
    case "review":
      return { name: "review", full: /^(--)?full\b/i.test(rest) };
    case "ask":
      return { name: "ask", question: rest };
    case "dismiss": {
      const listed = FINDING_IDS.exec(rest)?.[0] ?? "";
      const ids = listed.toLowerCase().match(/[0-9a-f]+/g) ?? [];
      return { name: "dismiss", ids, reason: rest.slice(listed.length).replace(/^[\s:,-]+/, ""), typed: true };
    }
    default:
      return inThread && saysIntended(body) ? { name: "dismiss", ids: [], reason: text, typed: false } : undefined;
  }
}
