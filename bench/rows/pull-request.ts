import assert from 'node:assert/strict';
import { openForge, redThread } from '../../test/pull-requests/forge.ts';
import { closedLater } from '../cleanup.ts';
import { afterturn } from '../contestants/afterturn.ts';
import { throughInterfaces } from '../interfaces.ts';
import { click, shows } from '../page-cost.ts';

const REMARK = 'This could be simpler, and it needs a test for the empty case. '.repeat(8);

export const measure = () =>
  throughInterfaces('100 comments', { small: 100, large: 1000 }, async (count, on) => {
    const { project, options } = closedLater(await openForge('github'));
    const contestant = await afterturn({}, options.config, options.setUp);
    await contestant.start();
    const { host } = contestant;
    const { thread, pull } = await redThread(host, project);
    const threadId = thread.id;
    // No poll may read the comments before the calls that are timed.
    await host.client.call('changeConfig', { changes: [{ path: ['pullRequestPollSeconds'], value: 3600 }] });
    const { tab, api, cli, web } = await on(contestant);
    for (let at = 1; at <= count; at++)
      project.post(pull, 'writer', `${REMARK}Number ${at}.`, at % 2 ? { thread: `line${Math.floor(at / 4)}` } : {});
    const last = `Number ${count}.`;

    await api('A pull request with 1,000 comments, through the API: look it up', () =>
      host.client.call('refreshPullRequest', { threadId }),
    );
    await api('The same: read what is stored', async () =>
      assert.equal((await host.client.call('getPullRequest', { threadId })).comments.length, count),
    );
    await cli('The same: `afterturn pr`', ['pr', 'status', threadId], 'failed');
    await cli('The same: `afterturn pr comments`', ['pr', 'comments', threadId], last);
    await tab.goto(contestant.addressOf(threadId));
    await shows(tab, 'button', 'Pull request #');
    await web('The same, in the web app: open', async () => {
      await click(tab, 'Pull request #');
      await shows(tab, 'blockquote', last);
    });
  });
