import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { say, shell, use } from '../../src/scripted/steps.ts';
import { git, initRepository, write } from '../../test/workspace/repos.ts';
import { afterturn } from '../contestants/afterturn.ts';
import { besideSmall } from '../figure.ts';
import { meter, settled } from '../proc.ts';
import { each, interleaved, timed } from '../sampling.ts';

export function files(count: number, folder: string): Record<string, string> {
  const nameOf = (at: number) => `${folder}/${at % 20}/${at % 1000}/file-${at}.txt`;
  return Object.fromEntries(Array.from({ length: count }, (_, at) => [nameOf(at), `${folder} ${at}\n`.repeat(20)]));
}

export async function measure() {
  const repositories = await each({ small: 0, large: 50_000 }, async (count) => {
    const contestant = await afterturn({ hello: [say('Hello.')] });
    const { cwd } = contestant.host;
    git(cwd, 'init', '-q');
    git(cwd, 'config', 'gc.auto', '0');
    initRepository(cwd, files(count, 'src'));
    git(cwd, 'gc', '-q');
    await contestant.start();
    return contestant;
  });
  const scores = await interleaved(repositories, { rounds: 7, warmUps: 1 }, async ({ host, open }) => {
    const { id: threadId, ask } = await open();
    async function firstToken() {
      const sentAt = performance.now();
      let ms = 0;
      const said = await ask('##hello', () => {
        ms ||= performance.now() - sentAt;
      });
      assert.equal(said, 'Hello.');
      const { turns } = await host.client.call('getThread', { threadId });
      assert.equal((await host.client.call('getDiff', { threadId, turn: turns.at(-1)?.id })).gap, undefined);
      return ms;
    }
    await sleep(1000);
    const result = { firstMs: await firstToken(), laterMs: await firstToken() };
    await host.client.call('deleteThread', { threadId });
    return result;
  });
  const beside = besideSmall('an empty repository', scores);
  return [
    beside('First token in a repository of 50,000 files, thread opened 1 s earlier', 'firstMs', 'ms', { times: 2 }),
    beside('The same: its next turn', 'laterMs', 'ms', { times: 2 }),
    ...(await diffs()),
    ...(await costs()),
  ];
}

async function diffs() {
  const threads = await each({ small: 10, large: 1000 }, async (count) => {
    const edit = `find src -type f | head -${count} | xargs sed -i s/src/new/`;
    const { host, start, open } = await afterturn({ edit: [use(shell(edit)), say('Done.')] });
    initRepository(host.cwd, files(1000, 'src'));
    write(host.home, { '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash'] } }) });
    await start();
    const { id: threadId, ask } = await open();
    await ask('##edit');
    const [turn] = (await host.client.call('getThread', { threadId })).turns;
    return { client: host.client, count, threadId, turn: turn?.id };
  });
  const scores = await interleaved(threads, { rounds: 9, warmUps: 1 }, async ({ client, count, threadId, turn }) => {
    const opening = (of: { turn?: string }) =>
      timed(async () => {
        const { files } = await client.call('getDiff', { threadId, ...of });
        assert.equal(files.length, count);
        const onScreen = files
          .slice(0, 5)
          .map(({ before, after }) => ({ threadId, before: before?.id, after: after?.id }));
        await Promise.all(onScreen.map((versions) => client.call('getPatch', versions)));
      });
    return { turnMs: await opening({ turn }), uncommittedMs: await opening({}) };
  });
  const beside = besideSmall('10 files', scores);
  return [
    beside("A turn's diff of 1,000 files: the list and five files' lines", 'turnMs', 'ms'),
    beside('The same files as uncommitted changes', 'uncommittedMs', 'ms'),
  ];
}

async function costs() {
  const threads = await each({ small: false, large: true }, async (isRepository) => {
    const { host, start, open, pids } = await afterturn({ hello: [say('Hello.')] });
    if (isRepository) initRepository(host.cwd, files(100, 'src'));
    await start();
    return { pids, ...(await open()) };
  });
  const scores = await interleaved(threads, { rounds: 3 }, async ({ ask, pids }) => {
    const ours = await pids();
    const used = meter(ours);
    for (let count = 0; count < 100; count++) await ask('##hello');
    await settled(ours);
    return used();
  });
  const beside = besideSmall('no repository', scores);
  return [
    beside('100 turns in a repository: CPU', 'cpuMs', 'ms'),
    beside('The same: bytes written', 'writtenBytes', 'bytes'),
  ];
}
