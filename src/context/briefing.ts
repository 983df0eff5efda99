import type { ChangedFile } from "../change/change.ts";
import { diffLines, type Hunk } from "../change/hunks.ts";
import { plural } from "../support/text.ts";
import { callers } from "./callers.ts";
import { best, weightOf } from "./closeness.ts";
import type { Codebase } from "./codebase.ts";
import { definitions } from "./definitions.ts";
import { focusOn, type Snippet } from "./focus.ts";
import { Listing } from "./listing.ts";
import { printable } from "./numbering.ts";
import { sharedState } from "./shared-state.ts";
import { widen } from "./widen.ts";

export interface BriefedFile {
  file: ChangedFile;
  /** All of the file's hunks, or this part's share. */
  hunks: Hunk[];
  label?: string;
}

const DELETED_LINES_SHOWN = 150;
const MAX_FOCUSED_FILES = 30;
/** Below this worth for its size, code is more likely to distract than to help, even if there is room. */
const MIN_VALUE = 0.004;

function fileHeading({ file, label }: BriefedFile, isAudit: boolean): string {
  const status = { added: "new file", deleted: "deleted", renamed: `renamed from ${file.oldPath}`, modified: "" };
  const notes = [isAudit ? "" : status[file.status], label].filter(Boolean).join("; ");
  return printable(`## File: ${file.path}${notes && ` (${notes})`}`);
}

const relatedHeading = (path: string): string => printable(`## Related: ${path}`);

async function listDiff(
  codebase: Codebase,
  { file, hunks }: BriefedFile,
): Promise<{ listing: Listing; notes: string[] }> {
  const { change } = codebase;
  const listing = new Listing(await codebase.lines(file.path));
  const diff = [...diffLines(hunks)];
  const rest = file.status === "deleted" ? diff.splice(DELETED_LINES_SHOWN) : [];
  if (change.scope.kind === "audit") for (const line of diff) line.mark = " ";
  await listing.showDiff(change, file.path, diff);
  if (rest.length === 0) return { listing, notes: [] };
  const note = `[${plural(rest.length, "more removed line")}: read this file's base version from line ${rest[0]?.oldLine}]`;
  return { listing, notes: [note] };
}

/** Adds the snippets that give most for their size, while they fit. */
async function spend(
  codebase: Codebase,
  listings: Map<string, Listing>,
  snippets: Snippet[],
  room: number,
): Promise<void> {
  const offered = new Map(listings);
  const offers = [];
  for (const snippet of snippets) {
    const listing = offered.get(snippet.path) ?? new Listing(await codebase.lines(snippet.path));
    offered.set(snippet.path, listing);
    offers.push({ ...snippet, listing, value: snippet.worth / Math.sqrt(600 + listing.cost(snippet.spans)) });
  }
  let left = room;
  for (const { path, spans, listing, value } of best(offers, (offer) => offer.value)) {
    const cost = listing.cost(spans) + (listings.has(path) ? 0 : `\n\n${relatedHeading(path)}`.length);
    if (value < MIN_VALUE || cost > left) continue;
    left -= cost;
    listing.show(spans);
    listings.set(path, listing);
  }
}

/** Every given hunk, whatever the budget, and up to `budgetTokens` more of the code that explains them. */
export async function brief(codebase: Codebase, files: BriefedFile[], budgetTokens: number): Promise<string> {
  const { scope, secrets } = codebase.change;
  const isAudit = scope.kind === "audit";
  const diffs = await Promise.all(files.map(async (entry) => ({ ...entry, ...(await listDiff(codebase, entry)) })));
  const listings = new Map(diffs.map(({ file, listing }) => [file.path, listing]));

  const focused = best(isAudit ? [] : files, ({ file }) => weightOf(file.path), MAX_FOCUSED_FILES);
  const foci = await Promise.all(focused.map(({ file, hunks }) => focusOn(codebase, file.path, hunks)));
  // Tests give way to source only where there is source.
  const heaviest = Math.max(...foci.map(({ weight }) => weight));
  for (const focus of foci) focus.weight /= heaviest;
  const [used, users] = await Promise.all([definitions(codebase, foci), callers(codebase, foci)]);
  const snippets = [foci.flatMap(widen), used, users, foci.flatMap(sharedState)];
  await spend(codebase, listings, snippets.flat(), budgetTokens * 4);

  const outlines = new Map(foci.map(({ path, outline }) => [path, outline]));
  const sections = diffs.map((entry) => [
    fileHeading(entry, isAudit),
    ...entry.listing.render(outlines.get(entry.file.path) ?? []),
    ...entry.notes,
  ]);
  for (const { file } of files) listings.delete(file.path);
  for (const [path, listing] of listings) {
    sections.push([relatedHeading(path), ...listing.render((await codebase.file(path)).outline)]);
  }
  return secrets.mask(sections.map((rows) => rows.join("\n")).join("\n\n"));
}
