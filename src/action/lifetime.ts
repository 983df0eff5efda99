import { deadlineSignal } from "../support/deadline.ts";

/** When a run's parts must stop, so that its summary and files are written before the process ends. */
export interface Lifetime {
  /** Ends the review. */
  review: AbortSignal;
  /** Ends the calls to GitHub after a cancellation; `endsAt` ends them otherwise. */
  github: AbortSignal;
  endsAt: number;
  release(): void;
}

// The runner sends SIGINT, SIGTERM after 7.5 seconds, and kills 2.5 seconds later.
const GRACE_MILLISECONDS = { SIGINT: 5000, SIGTERM: 1000 };
const WRITING_MILLISECONDS = 1000;

export function startLifetime(timeoutSeconds: number): Lifetime {
  const [review, github] = [new AbortController(), new AbortController()];
  const listeners = Object.entries(GRACE_MILLISECONDS).map(([name, grace]) => {
    const cancel = (): void => {
      const reason = new Error("The job was cancelled.");
      review.abort(reason);
      setTimeout(() => github.abort(reason), grace).unref();
    };
    process.on(name, cancel);
    return () => process.off(name, cancel);
  });
  const milliseconds = timeoutSeconds * 1000;
  return {
    review: AbortSignal.any([review.signal, deadlineSignal(timeoutSeconds)]),
    github: github.signal,
    endsAt: performance.timeOrigin + milliseconds - Math.min(WRITING_MILLISECONDS, milliseconds / 20),
    release: () => {
      for (const remove of listeners) remove();
    },
  };
}
