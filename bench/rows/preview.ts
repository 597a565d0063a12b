import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { Agent, get, type IncomingMessage, type RequestOptions } from 'node:http';
import path from 'node:path';
import { closedLater } from '../cleanup.ts';
import { afterturn } from '../contestants/afterturn.ts';
import type { Figure } from '../figure.ts';
import { peakRssBytes } from '../proc.ts';
import { interleaved, timed } from '../sampling.ts';

const CHUNK_BYTES = 10_000;
/** It answers `/N` with N chunks. */
const SERVER = `const { Readable } = require('node:stream');
const chunk = Buffer.alloc(${CHUNK_BYTES}, 'x');
require('node:http').createServer((request, response) => {
  const count = Number(request.url.slice(1));
  if (count > 1) Readable.from(Array(count).fill(chunk)).pipe(response);
  else response.end(chunk);
}).listen(process.env.PORT, '127.0.0.1');`;

export async function measure(): Promise<Figure[]> {
  const { host, start } = await afterturn();
  await start();
  const { id: threadId } = await host.client.call('createThread', { cwd: host.cwd });
  writeFileSync(path.join(host.cwd, 'server.cjs'), SERVER);
  const { stdout } = await host.cli(['preview', threadId, '--command', `'${process.execPath}' server.cjs`]);
  const port = Number(/localhost:(\d+)/.exec(stdout)?.[1]);
  const link = await host.client.call('openPreview', { threadId, port });

  const agent = new Agent({ keepAlive: true });
  closedLater({ close: () => agent.destroy() });
  const send = (options: RequestOptions) =>
    new Promise<IncomingMessage>((resolve, reject) =>
      get({ host: '127.0.0.1', agent, ...options }, resolve).on('error', reject),
    );
  const signIn = new URL(link.url);
  const signedIn = await send({
    port: signIn.port,
    path: signIn.pathname + signIn.search,
    headers: { host: signIn.host },
  });
  const cookie = signedIn.resume().headers['set-cookie']?.[0]?.split(';')[0];
  const proxied = { port: signIn.port, headers: { host: new URL(link.origin).host, cookie } };
  async function download(way: RequestOptions, chunks: number): Promise<void> {
    let bytes = 0;
    for await (const { length } of await send({ ...way, path: `/${chunks}` })) bytes += length;
    assert.equal(bytes, chunks * CHUNK_BYTES);
  }

  const times = await interleaved<'direct' | 'proxied', RequestOptions, { ms: number }>(
    { direct: { port }, proxied },
    { rounds: 2000, warmUps: 200 },
    async (way) => ({ ms: await timed(() => download(way, 1)) }),
  );
  const peakAfter = async (megabytes: number) => {
    await download(proxied, (megabytes * 1e6) / CHUNK_BYTES);
    return peakRssBytes([host.daemon.pid as number]);
  };
  const [firstPeak, secondPeak] = [await peakAfter(100), await peakAfter(1000)];
  return [
    {
      measure: 'A request for 10 kB through the preview proxy, p50',
      unit: 'ms',
      ours: times.proxied.ms,
      against: { name: 'direct', value: times.direct.ms },
      target: { plus: 1 },
    },
    {
      measure: "1 GB through the preview proxy: the daemon's peak RSS",
      unit: 'memory',
      ours: secondPeak,
      against: { name: 'after 100 MB', value: firstPeak },
      target: { times: 1.2 },
    },
  ];
}
