import { hash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";

/** Each file's mode and a hash of its bytes, to show that a folder is as it was. `except` matches paths to leave out. */
export function contentsOf(dir, except = /^$/) {
  const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return Object.fromEntries(
    files
      .map((entry) => join(entry.parentPath, entry.name))
      .map((file) => [relative(dir, file), `${lstatSync(file).mode.toString(8)} ${hash("sha1", readFileSync(file))}`])
      .filter(([path]) => !except.test(path)),
  );
}
