import { posix } from "node:path";
import { globMatcher } from "../support/globs.ts";
import { splitLines } from "../support/text.ts";
import type { FileDiff } from "./diff.ts";
import type { RuleFiles } from "./rule-files.ts";

const BY_PATH: [RegExp, string][] = [
  [
    /(^|\/)([^/]*\.lock|[^/]*\.lockfile|(package|pnpm)-lock\.(json|yaml)|npm-shrinkwrap\.json|packages\.lock\.json|go(\.work)?\.sum|Package\.resolved|\.terraform\.lock\.hcl)$/,
    "lock file",
  ],
  [/(^|\/)(node_modules|bower_components|third[_-]party|\.yarn)\/|^(vendor|Pods)\//, "vendored"],
  [
    /(^|\/)(dist|__generated__)\/|\.(min\.(js|css)|(js|css)\.map|snap|pb\.(go|cc|h)|g\.dart|[dD]esigner\.cs)$|_pb2(_grpc)?\.pyi?$/,
    "generated",
  ],
];
const GENERATED_NOTICE = /^\W*(@generated\b|.{0,80}\b(auto-?)?generated\b.{0,120}\bdo not (edit|modify)\b)/im;
const KIND_REASONS = { binary: "binary or UTF-16", symlink: "symbolic link", submodule: "submodule" };

function looksGenerated(text: string): boolean {
  const isMinified = text.length > 20_000 && text.length / text.split("\n").length > 2000;
  return isMinified || GENERATED_NOTICE.test(text.slice(0, 1000).split("\n", 10).join("\n"));
}

type Attribute = { matches: (path: string) => boolean; reason: string; isSet: boolean };

async function readAttributes(files: RuleFiles, folder: string): Promise<Attribute[]> {
  return splitLines((await files.read(posix.join(folder, ".gitattributes"))) ?? "").flatMap((line) => {
    const [pattern = "#", ...words] = line.trim().split(/\s+/);
    return words.flatMap((word) => {
      const [, unset, reason, isFalse] = /^([-!])?linguist-(generated|vendored)(?:=true|(=false))?$/.exec(word) ?? [];
      if (!reason || pattern.startsWith("#")) return [];
      const inFolder = globMatcher([pattern]);
      return { matches: (path: string) => inFolder(posix.relative(folder, path)), reason, isSet: !unset && !isFalse };
    });
  });
}

export type SkipRule = (
  file: FileDiff,
  oldText: string | undefined,
  newText: string | undefined,
) => Promise<string | undefined>;

/** Says why the model is not shown a file. A file that was source at the base stays source. */
export function skipRule(ruleFiles: RuleFiles, globs: { include: string[]; exclude: string[] }): SkipRule {
  const [included, excluded] = [globMatcher(globs.include), globMatcher(globs.exclude)];
  const attributesByFolder = new Map<string, Promise<Attribute[]>>();

  function attributesOf(folder: string): Promise<Attribute[]> {
    let attributes = attributesByFolder.get(folder);
    if (!attributes) {
      const inherited = folder === "." ? [] : attributesOf(posix.dirname(folder));
      attributes = Promise.all([inherited, readAttributes(ruleFiles, folder)]).then((lists) => lists.flat());
      attributesByFolder.set(folder, attributes);
    }
    return attributes;
  }

  async function notSource(path: string, text = ""): Promise<string | undefined> {
    const attribute = (await attributesOf(posix.dirname(path))).findLast(({ matches }) => matches(path));
    if (attribute) return attribute.isSet ? attribute.reason : undefined;
    return BY_PATH.find(([pattern]) => pattern.test(path))?.[1] ?? (looksGenerated(text) ? "generated" : undefined);
  }

  return async (file, oldText, newText) => {
    const paths = [file.oldPath, file.path];
    if (paths.every(excluded)) return "excluded";
    if (globs.include.length > 0 && !paths.some(included)) return "not included";
    if (file.kind !== "text") return KIND_REASONS[file.kind];
    if (file.hunks.length === 0) {
      return {
        renamed: "renamed without changes",
        modified: "only its mode changed",
        added: "empty",
        deleted: "empty",
      }[file.status];
    }
    if (file.oldBlob && !(await notSource(file.oldPath, oldText))) return undefined;
    return notSource(file.path, newText ?? oldText);
  };
}
