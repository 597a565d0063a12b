import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../src/protocol/limits.ts';
import { gate, say } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { rawRequest } from '../support/http.ts';
import { askedIn } from '../support/thread.ts';

const refusal = (code: string, says: string | RegExp) => ({ code, message: expect.stringMatching(says) });
/** Far less than the requests below would take if they were read or parsed whole. */
const smallHeap = { setUp: () => ({ NODE_OPTIONS: '--max-old-space-size=64' }) };

test('a wrong thread is refused with the cause and the next step', async () => {
  const host = await startHost();
  const cases = [
    [{ cwd: `${host.cwd}/gone` }, refusal('folder_missing', /gone does not exist\. Create/)],
    [{ cwd: host.cwd, title: ' ' }, refusal('invalid_input', /^The title is empty\. Give it some text\.$/)],
    [{ cwd: `${host.cwd}/README.md` }, refusal('folder_missing', 'is a file')],
    [{ cwd: 'project' }, refusal('invalid_input', 'not a full path')],
    [{ agent: 'clod' }, refusal('unknown_agent', /"clod"\. Choose one of: claude/)],
    [{ mode: 'yolo' }, refusal('invalid_input', /no mode "yolo"\. Choose one of: .*plan/)],
    [{ titel: 'x' }, refusal('invalid_input', 'titel')],
    [{ cwd: 7 }, { ...refusal('invalid_input', /^The folder .*expected string/), fields: ['cwd'] }],
  ];
  for (const [input, expected] of cases)
    await expect(host.client.call('createThread', { cwd: host.cwd, ...input })).rejects.toMatchObject(expected);
  expect((await host.client.call('listThreads')).threads).toEqual([]);
  await expect(host.client.call('getThread', { threadId: randomUUID() })).rejects.toMatchObject(
    refusal('not_found', 'afterturn ls'),
  );
});

test('a wrong message is refused and leaves nothing behind', async () => {
  const host = await startHost({}, smallHeap);
  const thread = await host.thread();
  const cases = [
    ['{"text": "cut', 400, refusal('invalid_input', 'not JSON')],
    [Buffer.from('{"text":"\xff"}', 'latin1'), 400, refusal('invalid_input', 'UTF-8')],
    ['[]', 400, refusal('invalid_input', 'expected object')],
    ['', 400, refusal('invalid_input', 'The text is missing')],
    ['{"text": " \\n"}', 400, refusal('invalid_input', 'message is empty')],
    ['{"text": "a", "whenBusy": "later"}', 400, { ...refusal('invalid_input', /"steer"/), fields: ['whenBusy'] }],
    ['{"text": "a", "id": "7"}', 400, refusal('invalid_input', /The id .*UUID/)],
    [JSON.stringify({ text: 'a'.repeat(LIMITS.messageChars + 1) }), 413, refusal('too_large', 'Attach longer text')],
    ['['.repeat(LIMITS.bodyBytes), 413, refusal('too_large', 'nests deeper')],
    [`{"text":"a","attachments":[${'{},'.repeat(2_500_000)}{}]}`, 413, refusal('too_large', 'more than')],
    [Buffer.alloc(LIMITS.bodyBytes + 1, ' '), 413, refusal('too_large', `${LIMITS.bodyBytes} bytes`)],
  ];
  for (const [body, status, error] of cases) {
    for (const headers of [{}, { 'transfer-encoding': 'chunked' }]) {
      expect(
        await rawRequest(host, `POST /api/threads/${thread.id}/messages`, {
          body,
          headers: { connection: 'keep-alive', ...headers },
        }),
      ).toMatchObject({ status, error });
    }
  }
  const upload = thread.call(
    'uploadAttachment',
    { name: 'big', mediaType: 'text/plain' },
    Buffer.alloc(LIMITS.attachmentBytes + 1),
  );
  await expect(upload).rejects.toMatchObject({ code: 'too_large' });
  expect(await thread.load()).toMatchObject({ status: 'idle', queue: [], turns: [] });
});

test('any text comes back as it was sent', async () => {
  const host = await startHost();
  const odd = 'nul \0 quote \' " ; DROP TABLE records; \u2028 \ud83d lone, 😀 whole, \r\n [[[[ ##go';
  const thread = await host.thread({ title: 'a \0 b' });
  await thread.send(odd);
  await thread.ended(1);
  await host.kill();
  await host.start();
  const { title, turns } = await thread.load();
  expect([title, askedIn(turns[0])]).toEqual(['a \0 b', odd]);
});

test('a message to a thread whose folder has gone is refused, not lost in a failing agent', async () => {
  const host = await startHost();
  const thread = await host.thread();
  fs.rmSync(host.cwd, { recursive: true });
  await expect(thread.send('hello')).rejects.toMatchObject(refusal('folder_missing', 'is gone'));
});

test('a full queue refuses the next message as retryable', async () => {
  const host = await startHost({ go: [say('working ', gate())] });
  const thread = await host.thread();
  await thread.send('##go');
  await thread.saying('working');
  for (let count = 0; count < LIMITS.queueLength; count++)
    await host.client.call('sendMessage', { threadId: thread.id, text: `${count}` });
  await expect(thread.send('one more')).rejects.toMatchObject({ code: 'queue_full', retryable: true });
  expect((await thread.load()).queue).toHaveLength(LIMITS.queueLength);
});

test('a connection past the limit is told so, and the next one after a close is served', async () => {
  const host = await startHost();
  const open = async () => {
    const socket = net.connect(Number(new URL(host.url).port), '127.0.0.1');
    onTestFinished(() => void socket.destroy());
    await once(socket, 'connect');
    return socket;
  };
  const sockets = [];
  for (let count = 0; count < LIMITS.connections; count++) sockets.push(await open());
  expect(await text(await open())).toMatch(/^HTTP\/1.1 503.*connections are open already/s);
  await Promise.all(sockets.map((socket) => once(socket.resume().end(), 'close')));
  expect((await rawRequest(host, 'GET /api/status')).status).toBe(200);
});
