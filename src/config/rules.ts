import { readFile } from "node:fs/promises";
import { assetPath } from "../assets.ts";
import type { RuleFiles } from "../change/rule-files.ts";
import { truncate } from "../support/text.ts";
import type { Settings } from "./settings.ts";
import { loadSkills, type Skill } from "./skills.ts";

const PASSES = ["finder", "audit", "judge", "ask", "fix"] as const;
export type PassName = (typeof PASSES)[number];

/** All the words that steer the model, apart from the change itself. */
export interface Rules {
  passes: Record<PassName, string>;
  /** Only those that are on. */
  skills: Skill[];
  conventions: string;
  instructions?: string;
  language?: string;
}

const CONVENTION_FILES = ["REVIEW.md", "AGENTS.md", "CLAUDE.md", ".clinerules"];
const MAX_CONVENTION_CHARACTERS = 12_000;

async function readConventions(files: RuleFiles): Promise<string> {
  const inRoot = await files.list("");
  const paths = [
    ...CONVENTION_FILES.flatMap((name) => inRoot.filter((path) => path.toLowerCase() === name.toLowerCase())),
    ...(await files.list(".clinerules")).filter((path) => /\.(md|txt)$/i.test(path)),
  ];
  const sections = new Map<string, string>();
  for (const path of paths) {
    const text = (await files.read(path))?.replaceAll("\r\n", "\n").trim();
    if (text && !sections.has(text)) sections.set(text, `## ${path}\n${text}`);
  }
  const whole = [...sections.values()].join("\n\n");
  if (whole.length <= MAX_CONVENTION_CHARACTERS) return whole;
  return `${truncate(whole, MAX_CONVENTION_CHARACTERS)}\n(Cut here. The files are: ${paths.join(", ")}.)`;
}

export async function loadRules(files: RuleFiles, settings: Settings): Promise<Rules> {
  const [passes, skills, conventions] = await Promise.all([
    Promise.all(
      PASSES.map(async (name) => [name, (await readFile(assetPath("skills", "passes", `${name}.md`), "utf8")).trim()]),
    ),
    loadSkills(files, settings.skills),
    readConventions(files),
  ]);
  return {
    passes: Object.fromEntries(passes),
    skills: skills.filter((skill) => skill.on && skill.body),
    conventions,
    instructions: settings.instructions,
    language: settings.language,
  };
}
