// A dev server that answers as a request's query says, and records every request in the file that its argument names.
import fs from 'node:fs';
import http from 'node:http';
import { WebSocketServer } from 'ws';

const record = ({ url, headers }) => fs.appendFileSync(process.argv[2], `${JSON.stringify({ url, headers })}\n`);
const PAGE = `<!doctype html><html lang="en"><head><title>Page</title></head>
<body><h1>Page on ${process.env.PORT}</h1><button id="buy" onclick="this.textContent = 'Pressed'">Buy</button></body></html>`;

const server = http.createServer((request, response) => {
  record(request);
  const { pathname, searchParams } = new URL(request.url, 'http://any');
  const { status = 200, body = PAGE, ...headers } = Object.fromEntries(searchParams);
  if (pathname === '/raw') return request.socket.end(body);
  if (pathname === '/worker.js') {
    const tell = "(event) => event.waitUntil(fetch('/worker-saw?' + new URLSearchParams({ x: event.request.url })))";
    return response.writeHead(200, { 'content-type': 'text/javascript' }).end(`onfetch = ${tell}`);
  }
  response.writeHead(Number(status), { 'content-type': 'text/html', ...headers });
  if (pathname === '/endless') response.write('first');
  else if (request.method === 'POST') request.pipe(response);
  else response.end(body);
});
new WebSocketServer({ server }).on('connection', (socket, request) => {
  record(request);
  socket.on('message', (data) => socket.send(String(data)));
  socket.on('close', () => record({ url: 'closed' }));
});
const api = http.createServer(({ headers, url }, response) => response.end(`API at ${headers.host}${url}`));
server.listen(process.env.PORT, '127.0.0.1', () => api.listen(0, '127.0.0.1'));
