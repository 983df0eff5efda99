export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What a person is told of a failure: the message, and the stack trace under DEBUG. */
export function describeError(error: unknown): string {
  return process.env.DEBUG && error instanceof Error && error.stack ? error.stack : messageOf(error);
}
