// The built daemon under its default settings, running Claude.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, BrowserContextOptions } from 'playwright-core';
import type { TurnPage } from '../../src/protocol/records.ts';
import type { Plays } from '../../src/scripted/model.ts';
import { type HostOptions, openHost } from '../../test/support/host.ts';
import { saidIn } from '../../test/support/thread.ts';
import { closedLater } from '../cleanup.ts';
import type { Conversation } from './contestant.ts';

export async function afterturn(plays?: Plays, config?: object, setUp?: HostOptions['setUp']) {
  const host = closedLater(await openHost(plays, { start: false, config, setUp }));
  let signedIn: BrowserContextOptions | undefined;

  async function resume(threadId: string, { isTyping } = { isTyping: true }): Promise<Conversation> {
    const thread = await host.follow(threadId);
    if (isTyping) await host.client.call('warmThread', { threadId });
    return {
      id: threadId,
      async ask(text, onText) {
        const earlier = thread.view.turns.at(-1)?.id;
        await Promise.all([
          host.client.call('sendMessage', { threadId, text }),
          thread.until(({ turns, status, queue }) => {
            if (queue[0]?.state === 'held') throw new Error(`The agent did not take the message.\n${host.log()}`);
            const turn = turns.at(-1);
            if (turn?.id === earlier) return false;
            const last = turn?.items.at(-1);
            if (last?.kind === 'text' && last.text) onText?.(last.text.length);
            return status === 'idle';
          }),
        ]);
        return saidIn(thread.view.turns.at(-1));
      },
      show: async () => thread.follower.setWatching(true),
      async stored() {
        const page: TurnPage = await host.client.call('listTurns', { threadId, turns: 200 });
        const rest = await host.client.call('listTurns', { threadId, before: page.turns[0]?.seq });
        return [...rest.turns, ...page.turns].map(saidIn);
      },
    };
  }

  return {
    host,
    resume,
    addressOf: (threadId: string) => `${host.url}/threads/${threadId}`,
    async signIn(browser: Browser) {
      if (signedIn) return signedIn;
      const tab = await browser.newPage();
      await tab.goto((await host.client.call('createSignInLink', {})).url);
      await tab.getByRole('navigation', { name: 'Threads' }).waitFor();
      signedIn = { storageState: await tab.context().storageState() };
      await tab.close();
      return signedIn;
    },
    async start() {
      await host.start();
      await host.client.call('status');
    },
    async stop() {
      await Promise.all([once(host.daemon, 'exit'), host.client.call('shutDown', {})]);
    },
    async indexed() {
      while ((await host.client.call('search', { q: 'absent-word' })).indexing) await sleep(500);
    },
    async pids() {
      const { pid, runnerPid } = await host.client.call('status');
      return runnerPid ? [pid, runnerPid] : [pid];
    },
    open: async (how?: { isTyping: boolean }) =>
      resume((await host.client.call('createThread', { cwd: host.cwd, title: 'Benchmark' })).id, how),
  };
}
