import { dirname, join } from "node:path";

/** A file that ships with the package. This module sits one level below the root, in src/ and in dist/ alike. */
export function assetPath(...segments: string[]): string {
  return join(dirname(import.meta.dirname), ...segments);
}
