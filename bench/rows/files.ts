import assert from 'node:assert/strict';
import { git, initRepository, write } from '../../test/workspace/repos.ts';
import { afterturn } from '../contestants/afterturn.ts';
import { besideSmall } from '../figure.ts';
import { each, interleaved, timed } from '../sampling.ts';

const WORDS = ['account', 'billing', 'cache', 'dialog', 'editor', 'format', 'gateway', 'history', 'import', 'journal'];
const wordOf = (at: number) => WORDS[Math.floor(at) % WORDS.length];
const pathOf = (at: number) => `packages/${wordOf(at)}/src/${wordOf(at / 10)}/${wordOf(at / 100)}-${at}.ts`;

export async function measure() {
  const repositories = await each({ small: 1000, large: 100_000 }, async (count) => {
    const contestant = await afterturn({});
    const { cwd } = contestant.host;
    initRepository(cwd);
    write(cwd, Object.fromEntries(Array.from({ length: count }, (_, at) => [pathOf(at), 'export {};\n'])));
    git(cwd, 'add', '--all');
    await contestant.start();
    const { client } = contestant.host;
    const { id: threadId } = await client.call('createThread', { cwd });
    return { client, threadId };
  });
  const scores = await interleaved(repositories, { rounds: 31, warmUps: 5 }, async ({ client, threadId }) => {
    const path = pathOf(742);
    const find = (q: string) => timed(() => client.call('searchFiles', { threadId, q }));
    assert.equal((await client.call('searchFiles', { threadId, q: 'history-742.ts' })).files[0], path);
    return {
      nameMs: await find('history-742'),
      commonMs: await find('edit'),
      looseMs: await find('hst742'),
      openMs: await timed(() => client.call('getFile', { threadId, path })),
    };
  });
  const beside = besideSmall('1,000 files', scores);
  return [
    beside('Finding a file by its name among 100,000, once the list is read', 'nameMs', 'ms', { times: 2 }),
    beside('The same: a word that thousands have', 'commonMs', 'ms', { times: 2 }),
    beside('The same: a name with letters left out', 'looseMs', 'ms', { times: 2 }),
    beside('Opening a file among 100,000', 'openMs', 'ms', { times: 2 }),
  ];
}
