import { styleText } from "node:util";
import { plainText } from "../report/safe-text.ts";

type Style = Parameters<typeof styleText>[0];

export const SEVERITY_COLORS = { blocker: "red", warning: "yellow", nit: "cyan" } as const;
const WIDEST_PROSE = 100;

/** How text is shown on one stream. Whatever passes through it loses its own escapes first. */
export interface Pen {
  paint(style: Style, text: string): string;
  link(text: string, url: string): string;
  /** Prose, wrapped and indented. */
  paragraph(text: string, indent?: number): string;
  /** Wraps what is already painted. */
  wrap(painted: string, indent?: number): string;
  /** A line of code in pieces that fit beside a margin. */
  fold(code: string, margin: number): string[];
}

export function isLive(stream: NodeJS.WriteStream): boolean {
  return Boolean(stream.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb";
}

export async function penFor(stream: NodeJS.WriteStream): Promise<Pen> {
  const live = isLive(stream);
  const wrapAnsi = live ? (await import("wrap-ansi")).default : undefined;
  const width = Math.min(stream.columns || 80, WIDEST_PROSE);
  function wrap(painted: string, indent = 0): string {
    const lines = painted.split("\n").map((line) => {
      // Indented lines are code, which is left for the terminal to fold.
      return wrapAnsi && !/^\s/.test(line) ? wrapAnsi(line, Math.max(width - indent, 10)) : line;
    });
    return lines.join("\n").replace(/^(?=.)/gm, " ".repeat(indent));
  }
  return {
    paint: (style, text) => (live ? styleText(style, plainText(text), { validateStream: false }) : plainText(text)),
    link: (text, url) => (live ? `\x1b]8;;${url}\x07${text}\x1b]8;;\x07` : text),
    paragraph: (text, indent) => wrap(plainText(text), indent),
    wrap,
    fold(code, margin) {
      const room = Math.max((stream.columns || 80) - margin, 10);
      return (wrapAnsi?.(plainText(code), room, { hard: true, trim: false }) ?? plainText(code)).split("\n");
    },
  };
}

/** Writes a result. A reader that has left is no failure, but a full disk is. */
export function print(text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(text.endsWith("\n") ? text : `${text}\n`, (error?: NodeJS.ErrnoException | null) => {
      if (!error || ["EPIPE", "EOF", "ERR_STREAM_DESTROYED"].includes(error.code ?? "")) resolve();
      else reject(new Error(`The result could not be written: ${error.message}`));
    });
  });
}

export function printJson(value: unknown): Promise<void> {
  // JSON escapes the C0 controls only, and a terminal obeys these too.
  const unsafe = /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return print(JSON.stringify(value, null, 2).replace(unsafe, escaped));
}

export function complain(message: string): void {
  process.stderr.write(`cline-review: ${plainText(message)}\n`);
}
