import { brief } from "../context/briefing.ts";
import { collapseSpace } from "../support/text.ts";
import type { Material } from "./job.ts";
import { contextTokens } from "./plan.ts";
import { intentSection, knownSection, listSection, quoted, sections } from "./prompts.ts";
import { pathsOf, type Unit } from "./units.ts";

const MOST_OBSERVATIONS = 30;
const MOST_OTHER_FILES = 20;

function labelOf({ file, part }: Unit, { recalled }: Material): string | undefined {
  if (part) return "one part of it; the rest is reviewed separately";
  const spans = recalled.news
    .get(file.path)
    ?.map(({ line, endLine }) => (endLine > line ? `${line}-${endLine}` : line));
  return spans && `reviewed before; new since then: lines ${spans.join(", ")}`;
}

function otherFiles({ change, recalled }: Material, own: Set<string>): string {
  if (change.scope.kind === "audit") return "";
  const skipped = change.files.filter(({ skipReason }) => skipReason && !/^(excluded|not included)$/.test(skipReason));
  const lines = [...skipped, ...recalled.due]
    .filter(({ path }) => !own.has(path))
    .map(
      ({ path, oldPath, status, skipReason }) =>
        `${oldPath === path ? "" : `${oldPath} -> `}${path} (${skipReason ?? status})`,
    );
  return listSection("Also in this change, but not yours to review", lines, MOST_OTHER_FILES);
}

export async function finderTask(material: Material, units: Unit[], limit: number): Promise<string> {
  const { change, codebase, request, known } = material;
  const own = new Set(pathsOf(units));
  const isNarrowed = ({ file }: Unit): boolean => material.recalled.news.get(file.path) !== undefined;
  const files = units.map((unit) => ({ file: unit.file, hunks: unit.hunks, label: labelOf(unit, material) }));
  const [briefing, evidence] = await Promise.all([
    brief(codebase, files, contextTokens(units, limit, units.every(isNarrowed))),
    material.evidence,
  ]);
  const relevant = (evidence?.observations ?? []).filter(
    ({ path }) => !path || own.has(path) || !material.recalled.fingerprints.has(path),
  );
  const ownFirst = known.toSorted((a, b) => Number(own.has(b.path)) - Number(own.has(a.path)));

  return sections(
    await change.secrets.clean(intentSection(change.scope.intent)),
    briefing,
    ...units.map(({ file, alike }) =>
      listSection(
        `The same edit as in ${collapseSpace(file.path)} was made in`,
        alike.map(({ path }) => path),
        Infinity,
      ),
    ),
    otherFiles(material, own),
    relevant.length > 0 &&
      `# What tests and linters said\n${relevant
        .slice(0, MOST_OBSERVATIONS)
        .map(({ text }) => quoted(text, 3000))
        .join("\n")}`,
    knownSection(change.scope.kind === "audit" ? known.filter(({ path }) => own.has(path)) : ownFirst),
    units.some(isNarrowed) && "In a file that was reviewed before, report only what its new lines bring in or break.",
    { blocker: "Record blockers only.", warning: "Record blockers and warnings, no nits.", nit: "Record nits too." }[
      request.settings.minSeverity
    ],
  );
}
