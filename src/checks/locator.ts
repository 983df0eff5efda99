import { basename, normalize } from "node:path/posix";
import { unescape as decodeUri } from "node:querystring";
import type { Change } from "../change/change.ts";
import { diffTrees, type FileDiff } from "../change/diff.ts";
import { addedLines, diffLines } from "../change/hunks.ts";
import type { Place } from "./tool-result.ts";

const DEPENDENCY = /(^|\/)(node_modules|(site|dist)-packages|pkg\/mod)\/|^node:/;

/** A place in the head. */
export interface Location {
  path: string;
  line?: number;
  /** On a line that the change adds or, with no line, in a file that it touches. */
  isChanged: boolean;
}

/** Undefined for a line that only the test merge has. */
function lineInHead({ hunks }: FileDiff, line: number): number | undefined {
  let shift = 0;
  for (const { mark, oldLine, newLine } of diffLines(hunks)) {
    if (newLine > line) break;
    if (newLine === line && mark !== "-") return mark === "+" ? undefined : oldLine;
    shift += { "-": 1, "+": -1, " ": 0 }[mark];
  }
  return line + shift;
}

/** Finds the file of a tree that a tool means, on this machine or another, from the root or a subfolder. */
function pathFinder(paths: string[], root: string): (file: string) => string | undefined {
  const known = new Set(paths);
  const byName = Map.groupBy(paths, (path) => basename(path));
  const localRoot = `${root.replaceAll("\\", "/")}/`;
  return (file) => {
    const plain = file.startsWith("file:") ? decodeUri(file.slice("file:".length)) : file;
    const path = normalize(plain.replaceAll("\\", "/")).replace(/^\/(?=\w:)/, "");
    if (DEPENDENCY.test(path)) return undefined;
    const isLocal = path.startsWith(localRoot);
    const segments = path.split("/");
    const endings = isLocal ? [path.slice(localRoot.length)] : segments.map((_, i) => segments.slice(i).join("/"));
    const exact = endings.find((ending) => known.has(ending));
    if (exact || isLocal) return exact;
    const below = byName.get(basename(path))?.filter((candidate) => candidate.endsWith(`/${path}`));
    return below?.length === 1 ? below[0] : undefined;
  };
}

/** Of the places that a result names, gives the first on a changed line, or else the first in the repository. */
export async function createLocator(
  { scope, files }: Change,
  { dir, tree }: { dir: string; tree: string },
): Promise<(places: Place[]) => Location | undefined> {
  const listing = await scope.git.text(["ls-tree", "-r", "-z", "--full-tree", "--name-only", tree]);
  const findPath = pathFinder(listing.split("\0"), dir);
  const drift = tree === scope.head ? [] : await diffTrees(scope.git, scope.head, tree);
  const merged = new Map(drift.map((file) => [file.path, file]));
  const changed = new Map(files.map(({ path, hunks }) => [path, new Set(addedLines(hunks).map((l) => l.newLine))]));

  function locate(place: Place): Location[] {
    const found = findPath(place.file);
    const moved = merged.get(found ?? "");
    if (!found || moved?.status === "added") return [];
    const path = moved?.oldPath ?? found;
    if (!place.line) return [{ path, isChanged: changed.has(path) }];
    const line = moved ? lineInHead(moved, place.line) : place.line;
    return [{ path, line, isChanged: changed.get(path)?.has(line ?? 0) ?? false }];
  }

  return (places) => {
    const locations = places.flatMap(locate);
    return locations.find(({ line, isChanged }) => line && isChanged) ?? locations[0];
  };
}
