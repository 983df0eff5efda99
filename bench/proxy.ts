import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export interface Endpoint {
  url: string;
  key?: string;
}

export interface Server extends Endpoint {
  close(): void;
}

/** One request and its reply as they crossed the wire. Times are in milliseconds. */
export interface Exchange {
  start: number;
  end: number;
  status?: number;
  request: string;
  reply: string;
}

type Handler = (body: Buffer, request: http.IncomingMessage, response: http.ServerResponse) => void;

export async function listen(handle: Handler): Promise<Server> {
  const server = http.createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
    buffer(request)
      .then((body) => handle(body, request, response))
      .catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

/** Passes bytes on as they come, never times out, and adds the key itself so that no reviewer holds it. */
export async function startProxy(endpoint: Endpoint): Promise<Server & { exchanges: Exchange[] }> {
  const exchanges: Exchange[] = [];
  const server = await listen((body, request, response) => {
    const start = performance.now();
    const exchange: Exchange = { start, end: Number.POSITIVE_INFINITY, request: body.toString(), reply: "" };
    if (request.method === "POST") exchanges.push(exchange);
    const finish = (): void => {
      exchange.end = Math.min(exchange.end, performance.now());
    };

    const url = new URL(endpoint.url);
    url.pathname = url.pathname.replace(/\/$/, "") + request.url;
    const headers = { ...request.headers, host: url.host, "accept-encoding": "identity" };
    if (endpoint.key) headers.authorization = `Bearer ${endpoint.key}`;
    const upstream = (url.protocol === "https:" ? https : http).request(url, {
      method: request.method,
      headers,
      agent: false,
    });
    upstream.on("response", (reply) => {
      exchange.status = reply.statusCode;
      response.writeHead(reply.statusCode ?? 502, { ...reply.headers, connection: "close" }).flushHeaders();
      reply.setEncoding("utf8").on("data", (text: string) => {
        exchange.reply += text;
        // A client may send its next request on seeing this, before the connection ends.
        if (/^data: ?\[DONE\]/m.test(text)) finish();
      });
      reply.on("end", finish).on("error", () => response.destroy());
      reply.pipe(response);
    });
    upstream.on("error", (error) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(502).end(`The bench could not reach ${url.origin}: ${error.message}`);
    });
    response.on("close", () => {
      finish();
      upstream.destroy();
    });
    upstream.end(body);
  });
  return { ...server, exchanges };
}
