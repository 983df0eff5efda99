import { findRepository } from "../change/repository.ts";
import { folderFiles } from "../change/rule-files.ts";
import { readConfigFile } from "../config/config-file.ts";
import { CONFIG_PATH, resolveSettings } from "../config/resolve.ts";
import { loadSkills, type Skill } from "../config/skills.ts";
import { oneLine } from "../report/safe-text.ts";
import type { Run } from "./run.ts";
import { type Pen, penFor, print, printJson } from "./terminal.ts";

function skillView(pen: Pen, { name, description, origin, paths, on, body }: Skill): string {
  const facts = [origin, paths.length > 0 && `for ${paths.join(", ")}`, !body && "empty, so not sent"].filter(Boolean);
  const state = on && body ? pen.paint("green", "on ") : pen.paint("dim", "off");
  const title = `${state}  ${pen.paint("bold", oneLine(name))} ${pen.paint("dim", oneLine(`(${facts.join("; ")})`))}`;
  return description ? `${title}\n${pen.paragraph(oneLine(description), 5)}` : title;
}

export async function skillsCommand(run: Run): Promise<number> {
  const files = folderFiles((await findRepository(run.cwd))?.root ?? run.cwd);
  const settings = resolveSettings(run.given, await readConfigFile(files));
  const skills = await loadSkills(files, settings.skills);
  if (run.flags.format === "json") {
    await printJson(skills.map(({ body, ...skill }) => ({ ...skill, on: skill.on && Boolean(body) })));
    return 0;
  }
  const pen = await penFor(process.stdout);
  const hint = pen.paragraph(`Turn one on with --skills NAME, or under "skills" in ${CONFIG_PATH}.`);
  await print([...skills.map((skill) => skillView(pen, skill)), "", hint].join("\n"));
  return 0;
}
