/** GitHub's limit is in characters; counting bytes is the cautious way. */
export const MAX_BODY_BYTES = 65_536;
export const MAX_MEMORY_BYTES = 32_000;

const VERSION = "1";
// Only the very start of a body counts, where no quoted or echoed text can stand.
const MARKER = /^\s*<!-- cline-review:(\S+) (\w+) (\S+)(.*)/;

type Kind = "summary" | "review" | "finding" | "reply" | "audit";

export interface Marker {
  kind: string;
  name: string;
  /** Empty if another version wrote it. */
  fields: string[];
}

/** The hidden first line of everything that the reviewer posts. Fields hold no space and no ">". */
export function marker(kind: Kind, name: string, ...fields: string[]): string {
  return `<!-- cline-review:${[VERSION, kind, name.replaceAll(" ", "+"), ...fields].join(" ")} -->`;
}

/** Anyone can paste a marker: check the author too. */
export function readMarker(body: string | null | undefined): Marker | undefined {
  const [, version, kind, name, rest = ""] = MARKER.exec(body ?? "") ?? [];
  if (!kind || !name) return undefined;
  const fields = version === VERSION ? rest.replace(/-->.*/, "").trim().split(" ") : [];
  return { kind, name: name.replaceAll("+", " "), fields };
}

export function firstLine(body: string): string {
  return body.trimStart().split(/\r?\n/, 1)[0] ?? "";
}

export function withoutMarker(body: string): string {
  return body.replace(MARKER, "").trim();
}

/** The marker, then text that is rendered to fit beside it. */
export function markedBody(markerLine: string, render: (maxBytes: number) => string): string {
  const head = `${markerLine}\n\n`;
  return head + render(MAX_BODY_BYTES - Buffer.byteLength(head));
}

export function fits(body: string): boolean {
  return Buffer.byteLength(body) <= MAX_BODY_BYTES;
}
