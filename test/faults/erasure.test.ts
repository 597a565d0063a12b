import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Database } from '../../src/store/database.ts';
import { startHost } from '../support/host.ts';
import { commandItem, seed, textItem } from '../support/seed.ts';

/** The index keeps pairs of these characters, and runs of three letters. */
const WORDS = ['zqxjkv', '麒麟'];

const filesWithWords = ({ paths }) =>
  fs.readdirSync(paths.folder, { recursive: true, encoding: 'utf8' }).filter((name) => {
    const file = path.join(paths.folder, name);
    return fs.statSync(file).isFile() && WORDS.some((word) => fs.readFileSync(file).includes(word));
  });

test.for([
  ['a small store, at once', 0, 'SIGKILL'],
  ['a large store, once the daemon has ended', 24, 'SIGTERM'],
] as const)("a deleted thread's words are in no file of %s", async ([, megabytes, signal]) => {
  const host = await startHost({}, { start: false });
  const words = WORDS.join(' ');
  const [doomed, kept] = seed(host, ({ thread, turn }) => {
    const ids = [thread(words), thread('Kept')];
    for (let at = 0; at < 100; at++) {
      turn(ids[0], `${words} ${at}`, [textItem(words)]);
      turn(ids[1], `quince ${at}`, [textItem(`reply ${at * at}`)]);
    }
    for (let at = 0; at < megabytes * 4; at++)
      turn(ids[1], 'more', [commandItem('cat', randomBytes(200_000).toString('base64'))]);
    return ids;
  });
  const db = new Database(host.paths.database);
  db.run('VACUUM INTO ?', `${host.paths.database}.format-1.1.backup`);
  db.close();
  fs.writeFileSync(host.paths.log, `2026-01-01T00:00:00.000Z runner: ${doomed}/1: passed over a frame\n  ${words}\n`);
  await host.start();
  const search = (q: string) => host.client.call('search', { q });
  if (!megabytes) await expect.poll(async () => (await search('quince')).indexing).toBe(false);
  await host.client.call('createSchedule', { threadId: doomed, text: words, cron: '0 3 1 1 *' });
  await host.client.call('sendMessage', { threadId: doomed, text: words });
  await expect.poll(async () => (await host.client.call('listNotifications')).notifications).toHaveLength(1);

  await host.client.call('deleteThread', { threadId: doomed });
  expect((await search('quince')).hits[0].threadId).toBe(kept);
  await host.kill(signal);
  expect([filesWithWords(host), host.log()]).toEqual([[], expect.stringContaining('serves')]);
});
