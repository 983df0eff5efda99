import { closest, distance } from "fastest-levenshtein";

/** ` Did you mean "x"?` when a known name is near the given one, else nothing. */
export function didYouMean(given: string, known: readonly string[]): string {
  const nearest = closest(given, known);
  return nearest && distance(given, nearest) <= Math.max(2, given.length / 3) ? ` Did you mean "${nearest}"?` : "";
}
