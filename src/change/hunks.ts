export interface Hunk {
  oldStart: number;
  oldCount: number;
  newStart: number;
  newCount: number;
  /** Git's guess at the enclosing function. */
  heading: string;
  /** Each starts with " ", "+" or "-", and has no line end. */
  lines: string[];
}

export interface DiffLine {
  mark: " " | "+" | "-";
  text: string;
  /** On a side that lacks the line, the number of the next line that it has. */
  oldLine: number;
  newLine: number;
}

const HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)/;

/** The hunks of one file's unified diff. An empty side starts at the line that follows it, unlike in git's header. */
export function parseHunks(patch: string): Hunk[] {
  const hunks: Hunk[] = [];
  for (const line of patch.split(/\r?\n/)) {
    const header = line[0] === "@" ? HEADER.exec(line) : null;
    if (header) {
      const [oldStart = 0, oldCount = 0, newStart = 0, newCount = 0] = header.slice(1, 5).map((n) => Number(n ?? 1));
      hunks.push({
        oldStart: oldCount ? oldStart : oldStart + 1,
        oldCount,
        newStart: newCount ? newStart : newStart + 1,
        newCount,
        heading: header[5] ?? "",
        lines: [],
      });
    } else if (line[0] === " " || line[0] === "+" || line[0] === "-") {
      hunks.at(-1)?.lines.push(line[1] === "\uFEFF" ? line[0] + line.slice(2) : line);
    }
  }
  return hunks;
}

export function* diffLines(hunks: Hunk[]): Generator<DiffLine> {
  for (const hunk of hunks) {
    let { oldStart: oldLine, newStart: newLine } = hunk;
    for (const line of hunk.lines) {
      const mark = line[0] as DiffLine["mark"];
      yield { mark, text: line.slice(1), oldLine, newLine };
      if (mark !== "+") oldLine++;
      if (mark !== "-") newLine++;
    }
  }
}

export function addedLines(hunks: Hunk[]): DiffLine[] {
  return [...diffLines(hunks).filter(({ mark }) => mark === "+")];
}

export function removedLines(hunks: Hunk[]): DiffLine[] {
  return [...diffLines(hunks).filter(({ mark }) => mark === "-")];
}

/** Whether the lines lie within one hunk, as GitHub demands of a comment's anchor. */
export function withinOneHunk(hunks: Hunk[], side: "LEFT" | "RIGHT", line: number, endLine = line): boolean {
  return hunks.some((hunk) => {
    const [start, count] = side === "LEFT" ? [hunk.oldStart, hunk.oldCount] : [hunk.newStart, hunk.newCount];
    return line >= start && endLine < start + count;
  });
}

/** Hunks that hold these lines, which come in order. A new hunk starts wherever lines were left out. */
export function hunksOf(lines: DiffLine[]): Hunk[] {
  const hunks: Hunk[] = [];
  for (const { mark, text, oldLine, newLine } of lines) {
    let hunk = hunks.at(-1);
    if (!hunk || hunk.oldStart + hunk.oldCount !== oldLine || hunk.newStart + hunk.newCount !== newLine) {
      hunk = { oldStart: oldLine, oldCount: 0, newStart: newLine, newCount: 0, heading: "", lines: [] };
      hunks.push(hunk);
    }
    hunk.lines.push(mark + text);
    if (mark !== "+") hunk.oldCount++;
    if (mark !== "-") hunk.newCount++;
  }
  return hunks;
}
