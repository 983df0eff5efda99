/** GitHub's refusal of a request. */
export class Refusal extends Error {
  constructor(status, message, errors?) {
    super(message);
    this.reply = { status, body: { message, errors, status: String(status) } };
  }
}

export const unprocessable = (reason) => new Refusal(422, "Unprocessable Entity", [reason]);

export function found(value) {
  if (!value) throw new Refusal(404, "Not Found");
  return value;
}

export function allows({ permissions }, needed) {
  const [scope, level] = needed.split(": ");
  return permissions[scope] === "write" || permissions[scope] === level;
}

export function checkBody(body) {
  if (body.length > 65_536) throw unprocessable("Body is too long (maximum is 65536 characters)");
  return body;
}

/** Reads the hunks' headers by itself, so that a mistake in the product's reader cannot excuse itself. */
export function checkAnchor(files, { path, line, side, start_line, start_side }) {
  const file = files.find(({ filename }) => filename === path);
  if (!file) throw unprocessable("Path could not be resolved");
  if (!file.patch) throw unprocessable("path diff too large");
  const headers = [...file.patch.matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm)];
  const hunkOf = (at, number) =>
    headers.find((header) => {
      const [start, count] = (at === "LEFT" ? header.slice(1, 3) : header.slice(3, 5)).map((n) => Number(n ?? 1));
      return number >= start && number < start + count;
    });
  if (!["LEFT", "RIGHT"].includes(side) || !hunkOf(side, line)) throw unprocessable("Line could not be resolved");
  if (start_line === undefined) return;
  if (start_line >= line) throw unprocessable("start line must precede the end line");
  if (!start_side || hunkOf(start_side, start_line) !== hunkOf(side, line)) {
    throw unprocessable("start line must be part of the same hunk");
  }
}
