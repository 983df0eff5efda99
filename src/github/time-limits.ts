/** A signal that fires at a time, in epoch milliseconds, and does not keep the process alive. */
export function abortAt(time: number, reason: string): AbortSignal {
  const controller = new AbortController();
  setTimeout(() => controller.abort(new Error(reason)), Math.max(0, time - Date.now())).unref();
  return controller.signal;
}

/** For work that takes no signal: stops waiting for it. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  const stop = (): void => reject(signal.reason);
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);
  work.then(resolve, reject).finally(() => signal.removeEventListener("abort", stop));
  return promise;
}
