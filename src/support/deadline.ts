/** Fires before the process is `seconds` old, early enough to leave time for publishing. */
export function deadlineSignal(seconds: number): AbortSignal {
  const controller = new AbortController();
  const margin = Math.min(seconds / 4, 30);
  const reason = new Error(
    `The timeout of ${seconds} seconds ended the review. Raise "timeout", or run again to go on.`,
  );
  setTimeout(() => controller.abort(reason), Math.max(0, seconds - margin - process.uptime()) * 1000).unref();
  return controller.signal;
}
