const SMALL_LIMIT = 4096;

/**
 * A `fetch` for endpoints that refuse the output limit as it is sent: some want it named max_completion_tokens,
 * some want it smaller. The request is mended once, and later ones are sent mended.
 */
export function outputLimitMender(): typeof fetch {
  const mends = { rename: false, lower: false };

  function mended(init?: RequestInit): RequestInit | undefined {
    if (typeof init?.body !== "string" || !(mends.rename || mends.lower)) return init;
    const { max_tokens: named, max_completion_tokens: renamed, ...body } = JSON.parse(init.body);
    const limit = named ?? renamed;
    if (limit === undefined) return init;
    const name = mends.rename || renamed ? "max_completion_tokens" : "max_tokens";
    body[name] = mends.lower ? Math.min(limit, SMALL_LIMIT) : limit;
    return { ...init, body: JSON.stringify(body) };
  }

  return async function send(url, init): Promise<Response> {
    const tried = { ...mends };
    const response = await fetch(url, mended(init));
    if (response.status !== 400) return response;
    const complaint = await response.clone().text();
    if (!/max_(completion_)?tokens|in the completion/.test(complaint)) return response;
    const mend = /too (large|high)|at most|maximum|less than|exceed|range|<=/i.test(complaint) ? "lower" : "rename";
    if (tried[mend]) return response;
    mends[mend] = true;
    return send(url, init);
  };
}
