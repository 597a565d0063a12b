#!/usr/bin/env node
// Stands in for an agent's program, and plays the file that $RECORDING names. With $REAL_AGENT it runs that program
// instead, and records it. A line of a recording is `{out: frame}`, or `{in: kind, id, ids}` for what Afterturn sent.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const { RECORDING, REAL_AGENT } = process.env;
const args = process.argv.slice(2);
/** OpenCode is a server. Its calls, answers and events are made to look like the other agents' frames. */
const isServer = args[0] === 'serve';
/** Fields in which Afterturn sends an id of its own making, which the agent repeats. */
const ID_FIELDS = ['uuid', 'request_id', 'messageID', 'clientUserMessageId'];
/** After a damaged frame, Afterturn may never send what it once did. These only decide how long a seed takes. */
const GIVE_UP_MS = { first: 1000, later: 50 };

const linesOf = (input) => createInterface({ input });

function summaryOf(frame) {
  const sent = { ...frame, ...frame.params };
  const kind = frame.method ?? frame.request?.subtype ?? frame.type ?? 'response';
  return { in: kind, id: kind === 'response' ? undefined : frame.id, ids: ID_FIELDS.flatMap((key) => sent[key] ?? []) };
}

/** Each of these gives Afterturn's frames to `take`, and returns the function that writes to it. */
function overStdio(take) {
  linesOf(process.stdin)
    .on('line', (line) => take(JSON.parse(line)))
    .on('close', () => process.exit());
  return (frame) => new Promise((resolve) => process.stdout.write(`${JSON.stringify(frame)}\n`, resolve));
}

async function overHttp(take) {
  const responses = [];
  let events;
  const server = createServer(async (request, response) => {
    const [path] = request.url.split('?');
    if (path === '/global/event') events = response.writeHead(200).on('close', () => process.exit());
    if (path === '/global/event') return events.flushHeaders();
    const body = await text(request);
    const id = responses.push(response) - 1;
    take({ id, method: `${request.method} ${path}`, params: body ? JSON.parse(body) : undefined, request, body });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  console.log(`listening on http://127.0.0.1:${server.address().port}`);
  return async (frame) => {
    if (!('status' in frame))
      return new Promise((resolve) => events.write(`data: ${JSON.stringify(frame)}\n\n`, resolve));
    const response = responses[frame.id];
    if (response?.headersSent !== false) return;
    response.writeHead(frame.status === 204 ? 204 : 200, { 'content-type': 'application/json' });
    await new Promise((resolve) => response.end(JSON.stringify(frame.result), resolve));
  };
}

async function record() {
  const note = (line) => fs.appendFileSync(RECORDING, `${JSON.stringify(line)}\n`);
  const agent = spawn(REAL_AGENT, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const output = linesOf(agent.stdout);
  const url = isServer && (await once(output, 'line'))[0].match(/http:\S+/)[0];
  const pass = (frame) => {
    note({ out: frame });
    return write(frame);
  };
  const write = await (isServer ? overHttp : overStdio)(async (frame) => {
    note(summaryOf(frame));
    if (!isServer) return agent.stdin.write(`${JSON.stringify(frame)}\n`);
    const { method, headers } = frame.request;
    const answer = await fetch(url + frame.request.url, { method, headers, body: frame.body || undefined });
    await pass({ id: frame.id, status: answer.status, result: await answer.json().catch(() => undefined) });
  });
  if (!isServer) return output.on('line', (line) => line.startsWith('{') && pass(JSON.parse(line)));
  const headers = { authorization: `Basic ${btoa(`opencode:${process.env.OPENCODE_SERVER_PASSWORD}`)}` };
  const stream = Readable.fromWeb((await fetch(`${url}/global/event`, { headers })).body);
  linesOf(stream).on('line', (line) => line.startsWith('data:') && pass(JSON.parse(line.slice('data:'.length))));
}

async function play() {
  const script = JSON.parse(fs.readFileSync(RECORDING, 'utf8'));
  // The test takes the file's absence for the end.
  process.on('exit', () => fs.rmSync(RECORDING, { force: true })).on('SIGTERM', () => process.exit());
  const [arrived, arrivals] = [[], new EventEmitter()];
  const write = await (isServer ? overHttp : overStdio)((frame) => {
    arrived.push(summaryOf(frame));
    arrivals.emit('frame');
  });
  const [callIds, renamed] = [new Map(), new Map()];
  let giveUpMs;

  async function arrival(kind) {
    const gaveUp = giveUpMs && sleep(giveUpMs, 'gave up');
    for (;;) {
      const at = arrived.findIndex((frame) => frame.in === kind);
      if (at !== -1) return arrived.splice(at, 1)[0];
      if ((await Promise.race([once(arrivals, 'frame'), gaveUp || new Promise(() => {})])) === 'gave up') break;
    }
    giveUpMs = GIVE_UP_MS.later;
  }

  for (const line of script) {
    if (line.in) {
      const live = await arrival(line.in);
      if (live && line.id !== undefined) callIds.set(line.id, live.id);
      for (const [at, id] of live?.ids.entries() ?? []) if (line.ids[at]) renamed.set(line.ids[at], id);
      continue;
    }
    const frame = JSON.parse(JSON.stringify(line.out), (_, value) => renamed.get(value) ?? value);
    if (!frame.method && callIds.has(frame.id)) frame.id = callIds.get(frame.id);
    if (line.isDamaged) giveUpMs ??= GIVE_UP_MS.first;
    await write(frame);
  }
  process.exit();
}

if (args.includes('--version')) console.log('999.0.0');
else await (REAL_AGENT ? record() : play());
