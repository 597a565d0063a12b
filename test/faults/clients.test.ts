// Clients that are slow, stuck or cut off, and output that is huge.
import { once } from 'node:events';
import net from 'node:net';
import { Transform } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import WebSocket from 'ws';
import { Client } from '../../src/client/client.ts';
import { nodeTransport } from '../../src/client/node-transport.ts';
import { ThreadFollower } from '../../src/client/thread-follower.ts';
import { applyFrame } from '../../src/client/thread-view.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { backgroundShell, gate, say, shell, use } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { commandItem, seed } from '../support/seed.ts';
import { outline } from '../support/thread.ts';

/** The daemon and the runner both inherit it; neither could hold what these tests produce. */
const SMALL_HEAP = { setUp: () => ({ NODE_OPTIONS: '--max-old-space-size=80' }) };

/** A follower whose connections pass through a proxy that the test can slow down and cut. */
async function followThroughProxy(host, threadId: string, bytesPerMs = Number.POSITIVE_INFINITY) {
  const proxy = {
    sockets: [],
    connections: 0,
    refuseNext: 0,
    cut: () => proxy.sockets.splice(0).map((socket) => socket.destroy()),
  };
  const server = net.createServer((near) => {
    proxy.connections++;
    if (proxy.refuseNext-- > 0) return near.destroy();
    const far = net.connect(Number(new URL(host.url).port), '127.0.0.1');
    const slow = new Transform({
      transform: (chunk, _, pass) => setTimeout(() => pass(null, chunk), chunk.length / bytesPerMs),
    });
    for (const socket of [near, far]) proxy.sockets.push(socket.on('error', () => {}));
    near.pipe(far).pipe(slow).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = new Client({
    url: `http://127.0.0.1:${server.address().port}`,
    token: host.token,
    transport: nodeTransport,
  });
  const follower = new ThreadFollower(client, threadId);
  onTestFinished(() => {
    follower.close();
    proxy.cut();
    server.close();
  });
  await follower.until(({ thread }) => thread);
  return { proxy, follower };
}

test('a client cut off before the end, whose first tries fail, ends equal to a fresh load', async () => {
  const held = gate();
  const host = await startHost({ go: [say('one ', held, 'two')] });
  const thread = await host.thread();
  const { proxy, follower } = await followThroughProxy(host, thread.id);
  await thread.send('##go');
  await follower.until(({ thread: view }) => outline(view)[0]?.[3] === 'one');
  proxy.refuseNext = Number.POSITIVE_INFINITY;
  proxy.cut();
  held.open();
  await thread.idle();
  proxy.refuseNext = 2;
  const { thread: view } = await follower.until((state) => state.thread.status === 'idle');
  expect(view).toEqual({ ...(await thread.load()), cursor: expect.any(Number), transcripts: {} });
});

test('a large thread opens over a slow link as one page, on one connection', async () => {
  const host = await startHost({}, { start: false });
  const threadId = seed(host, ({ thread, turn }) => {
    const id = thread();
    for (let at = 0; at < 300; at++) turn(id, `ask ${at}`, [commandItem('make', 'x'.repeat(100_000))]);
    return id;
  });
  await host.start();
  const { proxy, follower } = await followThroughProxy(host, threadId, 250);
  expect(follower.getState().thread.turns).toHaveLength(LIMITS.turnsPerPage);
  follower.loadEarlierTurns();
  await follower.until(({ thread }) => thread.turns.length === 2 * LIMITS.turnsPerPage);
  expect(proxy.connections).toBe(1);
});

test('a client that stops reading delays nobody, is not queued for, and catches up when it reads again', async () => {
  const host = await startHost({ go: [say('working ', gate())] }, SMALL_HEAP);
  const thread = await host.thread();
  await thread.send('##go');
  await thread.saying('working');
  const stuck = new WebSocket(`${host.url.replace('http', 'ws')}/api/live?thread=${thread.id}`, {
    headers: { authorization: `Bearer ${host.token}` },
  });
  onTestFinished(() => stuck.terminate());
  let view: ReturnType<typeof applyFrame>;
  let receivedBytes = 0;
  stuck.on('message', (data) => {
    receivedBytes += data.length;
    view = applyFrame(view, JSON.parse(data));
  });
  await once(stuck, 'message');
  stuck.pause();

  const { id: messageId } = await thread.send('draft');
  for (let edit = 1; edit <= 150; edit++)
    await thread.call('updateMessage', { messageId, text: `${edit} `.padEnd(LIMITS.messageChars, '.') });
  expect(thread.view.queue[0].text).toMatch(/^150 /);

  stuck.resume();
  while (!view.queue[0]?.text.startsWith('150 ')) await once(stuck, 'message');
  expect(view).toEqual({ ...(await thread.load()), transcripts: {} });
  // What the kernel's buffers held, and one catch-up: not the 150 MB that went by.
  expect(receivedBytes).toBeLessThan(30_000_000);
});

test('100 MB of output from a command and from a task fit in a small heap, and keep their ends', async () => {
  const flood = (name: string) => `yes '${name} output line' | head -c 100000000; echo; echo ${name}-end`;
  const plays = { go: [use(shell(flood('front')), backgroundShell(flood('back'))), say('done')] };
  const host = await startHost(plays, {
    ...SMALL_HEAP,
    config: { agents: { claude: { args: ['--allowedTools', 'Bash'] } } },
  });
  const thread = await host.thread();
  await thread.send('##go');
  const { runnerPid } = await thread.until(({ turns }) => turns.length).then(() => host.client.call('status'));
  const { turns, tasks } = await thread.until((view) => view.status === 'idle' && view.tasks.length);
  expect([turns[0].status, tasks[0].status, (await host.client.call('status')).runnerPid]).toEqual([
    'completed',
    'completed',
    runnerPid,
  ]);
  const { output } = await thread.call('getTask', { taskId: tasks[0].id });
  expect(output).toContain('back-end');
  expect(output.length).toBeLessThan(LIMITS.outputChars + 100);
});
