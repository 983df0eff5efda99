type Body = Record<string, unknown>;

// Left as the SDK sends them, both would cut a request that is too long instead of refusing it, so code that the
// model never saw would count as reviewed.
const CORRECTIONS = new Map<string, (body: Body) => Body>([
  ["openai-native", (body) => ({ ...body, truncation: "disabled" })],
  // Ollama reads its output limit from num_predict alone.
  [
    "ollama",
    ({ max_output_tokens: limit, options, ...body }) => ({
      ...body,
      truncate: false,
      options: { ...(options as Body), num_predict: limit },
    }),
  ],
]);

/** A `fetch` that corrects what the SDK puts in this provider's requests. */
export function withCorrections(providerId: string, send: typeof fetch): typeof fetch {
  const correct = CORRECTIONS.get(providerId);
  if (!correct) return send;
  return (url, init) =>
    send(
      url,
      typeof init?.body === "string" ? { ...init, body: JSON.stringify(correct(JSON.parse(init.body))) } : init,
    );
}
