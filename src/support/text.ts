import { hash } from "node:crypto";

export function digest(text: string, length = 12): string {
  return hash("sha256", text).slice(0, length);
}

export function decode(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

/** Lines as git counts them, without their line ends. */
export function splitLines(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

export function estimateTokens(text: string): number {
  return Math.ceil(text.length / 4);
}

export function truncate(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).toWellFormed()}…`;
}

export function plural(count: number, noun: string): string {
  // Loading the locale data takes longer than a small check does.
  return `${count < 1000 ? count : count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

export function collapseSpace(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
