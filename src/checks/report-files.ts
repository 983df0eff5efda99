import { glob, readFile, stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { messageOf } from "../support/errors.ts";
import { decode } from "../support/text.ts";
import { parseSarif } from "./linter-sarif.ts";
import type { ToolResult } from "./tool-result.ts";

const MAX_MEGABYTES = 50;

async function readReport(path: string): Promise<ToolResult[]> {
  const entry = await stat(path);
  if (!entry.isFile()) throw new Error("it is not a file (for a folder's reports, add /*.xml or /*.sarif)");
  if (entry.size > MAX_MEGABYTES * 2 ** 20) throw new Error(`it is larger than ${MAX_MEGABYTES} MB`);
  const text = decode(await readFile(path)).trim();
  if (text.startsWith("{")) return parseSarif(text);
  if (text.startsWith("<")) return (await import("./junit.ts")).parseJunit(text);
  throw new Error(text ? "it is neither JUnit XML nor SARIF in UTF-8" : "it is empty");
}

/** The results in every report that the globs name. What cannot be read gets a note. */
export async function readReports(globs: string[], dir: string): Promise<{ results: ToolResult[]; notes: string[] }> {
  const names = new Map<string, string>();
  const notes: string[] = [];
  for (const pattern of globs) {
    const exclude = (path: string): boolean => basename(path) === "node_modules" && !pattern.includes("node_modules");
    const found = await Array.fromAsync(glob(pattern.replaceAll("\\", "/"), { cwd: dir, exclude }));
    if (found.length === 0)
      notes.push(`No report matches \`${pattern}\`. Check the path, and that it is written first.`);
    for (const name of found.sort()) names.set(resolve(dir, name), name);
  }
  const results: ToolResult[][] = [];
  for (const [path, name] of names) {
    try {
      results.push(await readReport(path));
    } catch (error) {
      notes.push(`The report \`${name}\` was not read: ${messageOf(error)}.`);
    }
  }
  return { results: results.flat(), notes };
}
