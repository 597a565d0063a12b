import assert from 'node:assert/strict';
import { write } from '../../test/workspace/repos.ts';
import { throughInterfaces } from '../interfaces.ts';
import { click, shows, until } from '../page-cost.ts';
import { project } from './merge.ts';

export const measure = () =>
  throughInterfaces('5 worktrees', { small: 5, large: 50 }, async (worktreeCount, on) => {
    const { contestant, host, threads } = await project({ fileCount: 200, worktreeCount });
    const { id: threadId, cwd } = threads[0];
    for (const thread of threads) write(thread.cwd, { [`${thread.id}.txt`]: 'own' });
    write(cwd, { 'shared.txt': 'first' });
    write(threads.at(-1).cwd, { 'shared.txt': 'last' });
    const { tab, api, cli, web } = await on(contestant);

    await api('50 worktrees, through the API: list them with their states', async () =>
      assert.equal((await host.client.call('listWorktrees', { sizes: false })).worktrees.length, worktreeCount),
    );
    await cli('The same: `afterturn worktrees`, with sizes', ['worktrees'], threadId.slice(0, 6));
    await cli('The same: `afterturn branch`, after each has changed', ['branch', threadId], 'Conflicts with');
    await cli('The same: `afterturn branch` again', ['branch', threadId], 'Conflicts with');
    await tab.goto(contestant.addressOf(threadId));
    await web('The same, in the web app: open the merge dialog', async () => {
      await click(tab, 'Merge…');
      await shows(tab, 'dialog p', 'First commits');
    });
    await click(tab, 'Cancel');
    await tab.keyboard.press('Control+k');
    await tab.getByRole('combobox').fill('Worktrees');
    await web('The same: list them', async () => {
      await tab.keyboard.press('Enter');
      await until(tab, `document.querySelectorAll('.worktrees li').length === ${worktreeCount}`);
    });
  });
