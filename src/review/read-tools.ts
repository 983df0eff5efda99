import * as z from "zod";
import { defineTool, type Tool } from "../agent/tool.ts";
import type { Change } from "../change/change.ts";
import { Codebase } from "../context/codebase.ts";
import { numberLines } from "../context/numbering.ts";
import { cleanPath } from "../support/paths.ts";
import { truncate } from "../support/text.ts";

const MOST_LINES = 400;
const MOST_CHARACTERS = 24_000;

export const lineNumber = z.coerce.number().int().min(1);

const readInput = z.object({
  path: z.string(),
  start_line: z.coerce.number().int().optional(),
  end_line: z.coerce.number().int().optional(),
  base: z.boolean().optional(),
});

async function readFile({ sources }: Change, input: z.output<typeof readInput>): Promise<string> {
  const path = cleanPath(input.path);
  const lines = await sources.lines(path, input.base ? "LEFT" : "RIGHT");
  if (!lines) return `There is no text file ${path} ${input.base ? "before" : "after"} the change.`;
  const first = Math.max(1, input.start_line ?? 1);
  const last = Math.min(input.end_line && input.end_line > 0 ? input.end_line : Infinity, lines.length);
  if (first > last) return `${path} has ${lines.length} lines.`;
  let characters = 0;
  const shown = lines
    .slice(first - 1, Math.min(last, first - 1 + MOST_LINES))
    .map((line) => truncate(line, MOST_CHARACTERS / 2))
    .filter((line) => {
      characters += line.length;
      return characters <= MOST_CHARACTERS;
    });
  const next = first + shown.length;
  return (
    numberLines(shown, first) + (next <= last ? `\n(Cut: the file has ${lines.length} lines. Go on at ${next}.)` : "")
  );
}

/** All that an agent can learn of the repository. They read git objects, and nothing else. */
export function readTools(change: Change, codebase = new Codebase(change)): Tool[] {
  const path = z.string().trim();
  return [
    defineTool({
      name: "read_symbol",
      description: "A function's, type's or constant's whole definition, and its uses.",
      schema: z.object({ name: z.string().min(1), path: path.optional() }),
      run: (input) => codebase.symbol(input.name, input.path),
    }),
    defineTool({
      name: "read_file",
      description: "Lines of a file. With base, as it was before the change.",
      schema: readInput,
      run: (input) => readFile(change, input),
    }),
    defineTool({
      name: "search_code",
      description: "Regular expression search, optionally below a path. Hits come with their surroundings.",
      schema: z.object({ pattern: z.string().min(1), path: path.optional() }),
      run: (input) => codebase.search(input.pattern, input.path),
    }),
    defineTool({
      name: "list_files",
      description: "What a folder holds.",
      schema: z.object({ path }),
      run: (input) => codebase.list(input.path),
    }),
    defineTool({
      name: "file_history",
      description: "A file's last commits.",
      schema: z.object({ path }),
      run: (input) => codebase.history(input.path),
    }),
  ].map((tool) => ({ ...tool, reads: true }));
}
