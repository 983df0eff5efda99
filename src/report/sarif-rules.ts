import type { ReportingDescriptor } from "sarif";
import type { Finding } from "./report.ts";

const DESCRIPTIONS: Record<string, string> = {
  bug: "Code that does the wrong thing",
  security: "A security weakness",
  perf: "Code that is needlessly slow or costly",
  style: "Code that is hard to read or change",
  convention: "A break with the repository's conventions",
  secret: "A secret in the code",
  "conflict-marker": "A merge conflict that was not resolved",
  "large-file": "A large file in the repository",
  "focused-test": "A focused test that keeps the others from running",
  "skipped-test": "A test that is switched off",
  "deleted-test": "A deleted test of code that remains",
  "debug-leftover": "A debugging statement left in the code",
  "test-failure": "A failing test",
  linter: "A linter error on a changed line",
};
const SECURITY_SEVERITIES: Record<string, string> = { security: "7.5", secret: "9.0" };

/** "bug" for a model's finding, "bug/focused-test" for a check's. */
export function ruleIdOf({ check, category }: Finding): string {
  return check ? `${category}/${check}` : category;
}

export function ruleOf(id: string): ReportingDescriptor {
  const [category = "", check] = id.split("/");
  const text = DESCRIPTIONS[check ?? category] ?? id;
  const source = check ? "a check that needs no model" : "a model that read the code";
  const score = SECURITY_SEVERITIES[check ?? category];
  return {
    id,
    shortDescription: { text },
    fullDescription: { text: `${text}, found by ${source}.` },
    help: { text: "The alert's message says what is wrong and how to fix it." },
    properties: score ? { tags: ["security"], "security-severity": score } : { tags: [] },
  };
}
