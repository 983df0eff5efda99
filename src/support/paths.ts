import { posix } from "node:path";

/** A path that a model gave, as git spells it. The root is "". */
export function cleanPath(path: string): string {
  return posix.normalize(path).replace(/^\/+|^\.\/?$|\/+$/g, "");
}
