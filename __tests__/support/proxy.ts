import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { connect } from "node:net";

/** A proxy to one loopback server. A client may tunnel plain HTTP or hand over the request: Node has done both. */
export async function startProxy(url) {
  const { host, port } = new URL(url);
  const targets = [];
  const server = createServer((request, response) => {
    const target = new URL(request.url).host;
    if (targets.push(target) && target !== host) return response.destroy();
    const upstream = forward(request.url, { method: request.method, headers: request.headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(upstream.on("error", () => response.destroy()));
  }).on("connect", (request, socket) => {
    if (targets.push(request.url) && request.url !== host) return socket.destroy();
    const upstream = connect(Number(port), "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
    for (const end of [socket, upstream]) end.on("error", () => end.destroy());
    socket.pipe(upstream).pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, host, targets, close: () => server.close() };
}
