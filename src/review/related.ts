import { posix } from "node:path";
import { tokensOf, type Unit } from "./units.ts";

const IMPORT = /^.\s*(import|from|export .* from|use|using|require|#\s*include)\b|\brequire(_relative)?\b/;
const MOST_NAMESAKES = 4;

/** "cart" for cart.ts, cart.h, cart.test.ts, test_cart.py and CartTest.java alike. */
function stemOf(path: string): string {
  const [name = ""] = posix.basename(path).split(".");
  return name.replace(/^test_|_(test|spec)s?$|Tests?$/g, "").toLowerCase();
}

/** Joins a file with its tests and header, then with the changed files that it imports, while they fit in `limit`. */
export function relatedGroups(units: Unit[], limit: number): Unit[][] {
  const groupOf = new Map(units.map((unit) => [unit, [unit]]));
  function join(a: Unit, b: Unit): void {
    const [ours = [], theirs = []] = [groupOf.get(a), groupOf.get(b)];
    if (ours === theirs || tokensOf(ours) + tokensOf(theirs) > limit) return;
    ours.push(...theirs);
    for (const unit of theirs) groupOf.set(unit, ours);
  }

  // A name that many files share, such as "index", says nothing.
  const byStem = new Map(
    [...Map.groupBy(units, ({ file }) => stemOf(file.path))].filter(
      ([stem, all]) => stem && all.length <= MOST_NAMESAKES,
    ),
  );
  for (const [first, ...others] of byStem.values()) for (const other of others) if (first) join(first, other);
  for (const unit of units) {
    const imports = unit.hunks.flatMap(({ lines }) => lines.filter((line) => line.length < 300 && IMPORT.test(line)));
    for (const word of new Set(
      imports
        .join(" ")
        .toLowerCase()
        .match(/[\w-]{3,}/g),
    )) {
      const [imported] = byStem.get(word) ?? [];
      if (imported) join(unit, imported);
    }
  }
  return [...new Set(groupOf.values())];
}
