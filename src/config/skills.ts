import { posix } from "node:path";
import { assetPath } from "../assets.ts";
import { folderFiles, type RuleFiles } from "../change/rule-files.ts";
import { didYouMean } from "../support/suggest.ts";
import { parseYamlMapping } from "./config-file.ts";
import { SETTINGS } from "./settings.ts";

export interface Skill {
  name: string;
  description: string;
  body: string;
  /** Globs. Empty means every file. */
  paths: string[];
  origin: "built-in" | "repository";
  on: boolean;
}

export const GUIDELINES = "review-guidelines";
export const REPOSITORY_SKILLS = ".cline-review/skills";

async function parseSkill(path: string, source: string, origin: Skill["origin"]): Promise<Skill> {
  if (source.includes("\0")) throw new Error(`${path} is not UTF-8 text. Save it as UTF-8.`);
  const text = source.replace(/\r\n?/g, "\n").trim();
  const [header = "", yaml = ""] = /^---[ \t]*\n(.*?)^---[ \t]*$/ms.exec(text.startsWith("---") ? text : "") ?? [];
  if (text.startsWith("---") && !header) throw new Error(`The front matter of ${path} has no closing "---" line.`);
  const mapping = await parseYamlMapping(yaml, `The front matter of ${path}`);
  const fields = Object.fromEntries(Object.entries(mapping).map(([key, value]) => [key.toLowerCase(), value]));
  const misspelt = Object.keys(fields).find((key) => key !== "paths" && didYouMean(key, ["paths", "globs"]));
  if (misspelt) throw new Error(`${path} has the unknown key "${misspelt}". Did you mean "paths"?`);
  const paths = SETTINGS.include.schema.safeParse(fields.paths ?? undefined);
  if (!paths.success) throw new Error(`"paths" in ${path} must be a list of globs.`);
  return {
    name: String(fields.name ?? posix.parse(path).name)
      .trim()
      .toLowerCase(),
    description: String(fields.description ?? "").trim(),
    body: text
      .slice(header.length)
      .replace(/<!--.*?-->/gs, "")
      .trim(),
    paths: paths.data,
    origin,
    on: origin === "repository",
  };
}

async function skillsIn(files: RuleFiles, folder: string, origin: Skill["origin"]): Promise<Skill[]> {
  const paths = (await files.list(folder)).filter((path) => /\.md$/i.test(path));
  return Promise.all(paths.map(async (path) => parseSkill(path, (await files.read(path)) ?? "", origin)));
}

/** Every skill there is. The guidelines and the repository's own are always on; the others when `wanted`. */
export async function loadSkills(files: RuleFiles, wanted: string[]): Promise<Skill[]> {
  const skills = [
    ...(await skillsIn(folderFiles(assetPath()), "skills", "built-in")),
    ...(await skillsIn(files, REPOSITORY_SKILLS, "repository")),
  ];
  const names = skills.map(({ name }) => name);
  const on = [GUIDELINES, ...wanted.map((name) => name.toLowerCase())];
  const unknown = on.find((name) => !names.includes(name));
  if (unknown)
    throw new Error(`There is no skill "${unknown}".${didYouMean(unknown, names)} There are: ${names.join(", ")}.`);
  return skills.map((skill) => ({ ...skill, on: skill.on || on.includes(skill.name) }));
}
