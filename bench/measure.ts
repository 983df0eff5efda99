import { type Call, sharedPrefix } from "./calls.ts";

type Span = Pick<Call, "start" | "end">;

export interface Figures {
  calls: number;
  sequentialCalls: number;
  inputTokens: number;
  uncachedTokens: number;
  outputTokens: number;
  ownSeconds: number;
  wallSeconds: number;
  peakMegabytes: number | null;
}

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

/** The longest chain of calls of which no two overlap in time. */
export function sequentialCalls(spans: Span[]): number {
  let count = 0;
  let free = Number.NEGATIVE_INFINITY;
  for (const { start, end } of spans.toSorted((a, b) => a.end - b.end)) {
    if (start < free) continue;
    count++;
    free = end;
  }
  return count;
}

/** The part of a run during which no call is in flight. */
export function ownTime(run: Span, spans: Span[]): number {
  let own = 0;
  let free = run.start;
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    own += Math.max(0, start - free);
    free = Math.max(free, end);
  }
  return own + Math.max(0, run.end - free);
}

/** What an ideal prefix cache would miss: each call's tokens, less the share that an earlier request began with. */
export function uncachedTokens(calls: Pick<Call, "model" | "prompt" | "inputTokens">[]): number {
  const requests = calls.map((call) => ({ ...call, text: call.prompt.join("") }));
  const fresh = requests.map(({ model, text, inputTokens }, index) => {
    const earlier = requests.slice(0, index).filter((request) => request.model === model);
    const cached = Math.max(0, ...earlier.map((request) => sharedPrefix(text, request.text)));
    return inputTokens * (1 - cached / text.length);
  });
  return Math.round(sum(fresh));
}

export function measure(run: Span & Pick<Figures, "peakMegabytes">, calls: Call[]): Figures {
  return {
    calls: calls.length,
    sequentialCalls: sequentialCalls(calls),
    inputTokens: sum(calls.map((call) => call.inputTokens)),
    uncachedTokens: uncachedTokens(calls),
    outputTokens: sum(calls.map((call) => call.outputTokens)),
    ownSeconds: ownTime(run, calls) / 1000,
    wallSeconds: (run.end - run.start) / 1000,
    peakMegabytes: run.peakMegabytes,
  };
}
