import picomatch from "picomatch";

function expand(glob: string): string[] {
  const bare = glob.replace(/^\.?\//, "").replace(/\/+$/, "");
  const anchored = /^\.?\//.test(glob) || bare.includes("/") ? bare : `**/${bare}`;
  return [anchored, `${anchored}/**`];
}

/** Matches as .gitignore does: a bare name at any depth, a folder with all it holds, and the last match wins over "!". */
export function globMatcher(globs: string[]): (path: string) => boolean {
  const rules = globs.map((glob) => ({
    negated: glob.startsWith("!"),
    matches: picomatch(expand(glob.replace(/^!/, "").replace(/\\(?=[\w*])/g, "/") || "."), { dot: true, nocase: true }),
  }));
  const otherwise = rules[0]?.negated ?? false;
  return (path) => {
    const last = rules.findLast((rule) => rule.matches(path));
    return last ? !last.negated : otherwise;
  };
}
