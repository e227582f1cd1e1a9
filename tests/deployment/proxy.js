// A reverse proxy that passes on only what is under a path: node proxy.js PORT PATH keep|strip. It prints its own port.
import http from "node:http";

const [port, prefix, mode] = process.argv.slice(2);
const proxy = http.createServer((request, response) => {
  if (!`${request.url}/`.startsWith(`${prefix}/`)) return response.writeHead(404).end("Another site");
  const path = mode === "strip" ? request.url.slice(prefix.length) || "/" : request.url;
  const upstream = http.request({ host: "127.0.0.1", port, path, method: request.method, headers: request.headers });
  upstream.on("response", (answer) => {
    response.writeHead(answer.statusCode, answer.headers).flushHeaders();
    answer.pipe(response);
  });
  upstream.on("error", () => response.destroy());
  response.on("close", () => upstream.destroy());
  request.pipe(upstream);
});
proxy.listen(0, "127.0.0.1", () => console.log(proxy.address().port));
