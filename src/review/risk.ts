import type { ChangedFile } from "../change/change.ts";
import { isTestPath } from "../checks/paths.ts";

export const RISKS = ["high", "normal", "low"] as const;
export type Risk = (typeof RISKS)[number];

const RISKY_WORDS =
  /\b(o?auth[nz]?|authenticat\w*|authori[sz]\w*|login|sessions?|passwords?|permissions?|acl|rbac|crypto|security|secrets?|jwt|payments?|billing|invoices?|checkout|refunds?|pricing|ledger|money|migrat\w*)\b/;
const RISKY_FILES = /^\.github\/(workflows|actions)\/|(^|\/)Dockerfile|\.(sql|tf)$/;
const QUIET_FILES =
  /\.(md|mdx|rst|adoc|txt|po|css|scss|less|svg|csv)$|(^|\/)(docs?|examples?|locales?|i18n|fixtures?|testdata)\/|(^|\/)(LICENSE|CHANGELOG|AUTHORS)[^/]*$/i;
const RISKY_CODE = [
  /\b(mutex|rwlock|semaphore|synchronized|atomic|volatile)|\.r?(un)?lock\(|\bgo func\b/i,
  /password|credential|authori[sz]|authenticat|csrf|\bjwt\b|is_?admin/i,
  /\b(refund|payment|invoice|charge|currency|balance)/i,
  /\b(drop|alter|truncate) table\b|\bdelete from\b/i,
  /\b(eval|exec|execSync|popen|system|unserialize)\(|innerHTML|shell=True|pickle\.loads|\bunsafe \{/,
];

function wordsOf(path: string): string {
  return path
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replaceAll("_", " ")
    .toLowerCase();
}

/** A guess from names and words. It sets the order and the model, never whether a file is read. */
export function riskOf({ path, hunks, status }: ChangedFile): Risk {
  if (isTestPath(path)) {
    const shrinks = hunks.reduce((lost, hunk) => lost + hunk.oldCount - hunk.newCount, 0) > 3;
    return status === "deleted" || shrinks ? "high" : "low";
  }
  if (QUIET_FILES.test(path) && !/(requirements[^/]*|CMakeLists)\.txt$/.test(path)) return "low";
  if (RISKY_FILES.test(path) || RISKY_WORDS.test(wordsOf(path))) return "high";
  const changed = hunks.flatMap(({ lines }) => lines.filter((line) => line[0] !== " ")).join("\n");
  return RISKY_CODE.some((pattern) => pattern.test(changed)) ? "high" : "normal";
}

export function highest(risks: Risk[]): Risk {
  return RISKS.find((risk) => risks.includes(risk)) ?? "low";
}
