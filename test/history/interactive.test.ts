// Sessions made in each real agent's interactive terminal, which stores things that its one-shot mode never does.
import { expect, test, vi } from 'vitest';
import { gate, say, use } from '../../src/scripted/steps.ts';
import { codexEnvironment } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { outline } from '../support/thread.ts';
import { runInTmux } from '../support/tmux.ts';
import { write } from '../workspace/repos.ts';
import { claude, importAll, RIGS } from './rigs.ts';

/** `setUp` answers the questions of a first run. `ready` is on screen once keys are read, and `busy` during a turn. */
const TERMINALS = {
  claude: {
    argv: [claude, '--allowedTools', 'Bash', '--permission-mode', 'default'],
    setUp({ home, cwd }) {
      const answered = {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: ['scripted'], rejected: [] },
        projects: { [cwd]: { hasTrustDialogAccepted: true } },
      };
      write(home, { '.claude/.claude.json': JSON.stringify(answered) });
    },
    ready: 'for shortcuts',
    busy: 'esc to interrupt',
    stopped: 'Interrupted',
    shellMode: /^!/m,
    // Only Claude has the model answer a command of the user's.
    afterShell: 'other-0',
  },
  codex: {
    // Its shared server would look for updates, and keep the session for a minute after the terminal has quit.
    argv: ['codex', '--no-daemon'],
    setUp: (place) => codexEnvironment(place, { projects: { [place.cwd]: { trust_level: 'trusted' } } }),
    ready: /GPT-.*project/,
    busy: 'esc to interrupt',
    stopped: 'Conversation interrupted',
    shellMode: /^[› ]*!/m,
    // Codex stores nothing of a reply that was cut short.
    halfway: '',
  },
  opencode: {
    argv: ['sh', '-c', 'XDG_STATE_HOME=$HOME/terminal exec opencode'],
    ready: /Build.*m1/,
    busy: /esc .*interrupt/,
    stopped: '· interrupted',
    shellMode: 'Shell',
  },
  pi: { argv: ['pi'], ready: 'm1', busy: /Working|Running/, stopped: 'Operation aborted', shellMode: /^ *! *$/m },
};

test.for(Object.keys(TERMINALS))('a session typed into the terminal of %s comes in, and goes on', async (agent) => {
  const { argv, ready, busy, stopped, shellMode, afterShell = '', halfway = 'Halfway.' } = TERMINALS[agent];
  const { setUp, command } = { ...RIGS[agent], ...TERMINALS[agent] };
  const plays = { go: [use(command('echo made it')), say('Finished.')], slow: [say('Halfway.\n\n', gate())] };
  const host = await startHost(plays, { setUp });
  const terminal = await runInTmux(host, argv);
  async function ask(text: string, answer: string) {
    await terminal.enter(text);
    await terminal.shows(answer);
    await terminal.hides(busy);
  }
  await terminal.shows(ready);
  await ask('heron ##go', 'Finished.');
  await terminal.enter('##slow');
  await terminal.shows('Halfway.');
  await terminal.press('Escape');
  // OpenCode wants a second Escape within a few seconds of the first.
  const stopAgain = async () => (await terminal.screen()).includes(stopped) || void (await terminal.press('Escape'));
  if (agent === 'opencode') await vi.waitUntil(stopAgain, { interval: 1000 });
  await terminal.shows(stopped);
  await terminal.hides(busy);
  await terminal.press('!');
  await terminal.shows(shellMode);
  await ask('expr 6000 + 42', afterShell || '6042');
  await ask('##more', 'more-0');
  await terminal.enter(agent === 'opencode' ? '/exit' : '/quit');
  await terminal.shows('exit 0');

  const results = await importAll(host, agent);
  expect(results.map(({ outcome, skipped }) => [outcome, skipped])).toEqual([['imported', {}]]);
  const thread = await host.follow(results[0].threadId);
  await thread.send('##next');
  const view = await thread.until(({ turns, heldMessages }) => heldMessages || turns[4]?.endedAt);
  expect(outline(view)).toEqual([
    ['user', 'completed', 'heron ##go', 'Finished.'],
    ['user', 'cancelled', '##slow', halfway],
    ['user', 'completed', '!expr 6000 + 42', afterShell],
    ['user', 'completed', '##more', 'more-0'],
    ['user', 'completed', '##next', 'next-0'],
  ]);
  const printed = [0, 2].map((at) => view.turns[at].items[1]).map(({ output, text }) => (output ?? text).trim());
  expect(printed).toEqual(['made it', '6042']);
  expect(JSON.stringify((await host.model.requested('next')).body)).toMatch(/heron.*6042.*more-0/);
});
