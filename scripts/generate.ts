// Writes the files that follow from the settings schema. A test fails when they drift.
import { writeFileSync } from "node:fs";
import { stringify } from "yaml";
import * as z from "zod";
import { assetPath } from "../src/assets.ts";
import { type SettingEntry, settingEntries } from "../src/config/settings.ts";

const OUTPUTS = {
  verdict: "clean, needs_attention, has_blockers, incomplete or skipped.",
  "findings-count": "How many findings are open, with or without a comment.",
  blockers: "How many of them are blockers.",
  cost: "What this run cost in dollars. Empty if the model's price is not known.",
  "review-url": "The review, or an audit's tracking issue.",
  "report-path": "The path of report.json.",
  "sarif-path": "The path of report.sarif.",
};

function defaultOf({ schema, fallback }: SettingEntry): string {
  return fallback ?? String(schema.parse(undefined) ?? "");
}

function describe(entry: SettingEntry): string {
  return defaultOf(entry) ? `${entry.description} Default: ${defaultOf(entry)}.` : entry.description;
}

function actionYaml(): string {
  // A default here would beat the repository's file, so only the token has one.
  const tokenDefault = { default: `$\{{ github.token }}` };
  const inputs = settingEntries("action").map((entry) => [
    entry.name,
    { description: describe(entry), ...(entry.key === "githubToken" && tokenDefault) },
  ]);
  const action = {
    name: "cline-review",
    description:
      "An AI code reviewer that says the few things worth saying. It comments, and never approves or merges.",
    branding: { icon: "eye", color: "purple" },
    inputs: Object.fromEntries(inputs),
    outputs: Object.fromEntries(Object.entries(OUTPUTS).map(([name, description]) => [name, { description }])),
    runs: { using: "node24", main: "dist/action.js" },
  };
  return `# Written by "npm run generate" from src/config/settings.ts.\n${stringify(action, { lineWidth: 0 })}`;
}

function configSchema(): string {
  const properties = settingEntries("file").map((entry) => {
    const { $schema: _, ...schema } = z.toJSONSchema(entry.schema);
    // A list may also be one string with commas.
    return [
      entry.name,
      { ...schema, ...(schema.type === "array" && { type: ["array", "string"] }), description: describe(entry) },
    ];
  });
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: ".cline-review/config.yml",
    type: ["object", "null"],
    properties: Object.fromEntries(properties),
    additionalProperties: false,
  };
  return `${JSON.stringify(schema, null, 2)}\n`;
}

function settingsPage(): string {
  const places = { action: "input", flag: "flag", file: "file" };
  const rows = settingEntries().map((entry) => {
    const where = [
      ...entry.sources.map((source) => places[source]),
      ...(entry.variable ? [`\`${entry.variable}\``] : []),
    ];
    return `| \`${entry.name}\` | ${defaultOf(entry)} | ${where.join(", ")} | ${entry.description} |`;
  });
  return `<!-- Written by "npm run generate" from src/config/settings.ts. -->
# Settings

One name serves as Action input, \`--flag\` and key in \`.cline-review/config.yml\`. An input or flag wins over the
environment, which wins over the file. Lists take commas or new lines. \`DEBUG=1\` adds stack traces to errors.

| Name | Default | Given as | Meaning |
| --- | --- | --- | --- |
${rows.join("\n")}

\`fail-on\` lowers \`min-severity\` to its own level, so that the gate can fail.

## The repository's file

\`\`\`yaml
# .cline-review/config.yml
skills: [security]
exclude: ["*.md", "fixtures/"]
fail-on: blocker
\`\`\`

The file sets only what shapes a review: never a provider, model, price, URL, key, command or path. Its \`max-cost\` can
lower the default cap and not raise it. A pull request is reviewed under the file on its base branch, and a local
review under the one in the work tree. An unknown key is an error. [config.schema.json](../config.schema.json) gives
editors completion.

## Globs

Globs match as in \`.gitignore\`, in any letter case: \`*.md\` and \`fixtures\` match at any depth, \`docs/api\` and
\`/build\` from the root, and \`!\` takes back an earlier match. A file that is left out is still scanned for secrets.

## Action outputs

| Name | Meaning |
| --- | --- |
${Object.entries(OUTPUTS)
  .map(([name, description]) => `| \`${name}\` | ${description} |`)
  .join("\n")}
`;
}

export function generatedFiles(): Record<string, string> {
  return { "action.yml": actionYaml(), "config.schema.json": configSchema(), "docs/settings.md": settingsPage() };
}

if (import.meta.main) for (const [path, text] of Object.entries(generatedFiles())) writeFileSync(assetPath(path), text);
