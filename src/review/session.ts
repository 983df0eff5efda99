import { resolveProvider } from "../agent/provider.ts";
import type { JournalEntry, Session } from "../agent/session.ts";
import type { Usage } from "../report/report.ts";
import type { Progress, ReviewRequest } from "./request.ts";

export type { Session };

function progressOf(entry: JournalEntry, usage: Usage): Progress {
  if (entry.type !== "tool") return { type: "usage", usage };
  const { name, pattern, path, folder } = (entry.input ?? {}) as Record<string, unknown>;
  return { type: "tool", tool: entry.tool, subject: String(name ?? pattern ?? path ?? folder ?? "") };
}

/** Loads the SDK, which is most of a run's start-up time: call it only when a model is needed. */
export async function openSession(request: Omit<ReviewRequest, "scope">): Promise<Session> {
  if (request.session) return request.session;
  const provider = resolveProvider(request.settings);
  const { Session } = await import("../agent/session.ts");
  return Session.open(provider, {
    ...request,
    onEntry: (entry, usage) => request.onProgress?.(progressOf(entry, usage)),
  });
}
