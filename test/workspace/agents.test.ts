import { expect, test } from 'vitest';
import { after, gate, say, tool, use } from '../../src/scripted/steps.ts';
import { bash } from '../pi/host.ts';
import { callTool, codexEnvironment, escalated } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { opencodeEnvironment } from '../support/opencode.ts';
import { piEnvironment } from '../support/pi.ts';
import { begin, inRepository, read } from './repos.ts';

const RIGS = {
  codex: {
    setUp: codexEnvironment,
    command: escalated,
    write: callTool('apply_patch', '*** Begin Patch\n*** Add File: new.txt\n+new\n*** End Patch'),
  },
  opencode: {
    setUp: opencodeEnvironment,
    command: bash,
    write: tool('write', { filePath: 'new.txt', content: 'new\n' }),
  },
  pi: { setUp: piEnvironment, command: bash, write: tool('write', { path: 'new.txt', content: 'new\n' }) },
};

test.each(Object.keys(RIGS))(
  "%s's edit and command in a worktree count as its own, and can be rewound",
  async (agent) => {
    const { setUp, write, command } = RIGS[agent];
    const held = gate();
    const host = await startHost(
      { edit: [after(held, use(write)), use(command('echo x > shell.txt')), say('Done.')] },
      inRepository({}, { setUp }),
    );
    const thread = await host.thread({ agent, worktree: true });
    await begin(thread, '##edit', held);
    const answered = new Set<string>();
    const asking = ({ requests }) => requests.find(({ id }) => !answered.has(id));
    for (;;) {
      const request = asking(await thread.until((view) => asking(view) || view.turns[0]?.endedAt));
      if (!request) break;
      answered.add(request.id);
      await thread.call('answerRequest', { requestId: request.id, decision: 'allow' });
    }
    const [{ id }] = (await thread.idle()).turns;
    expect((await thread.call('getDiff', { turn: id })).files).toMatchObject([
      { path: 'new.txt', byAgent: true },
      { path: 'shell.txt', byAgent: false },
    ]);
    await thread.call('rewind', { turnId: id, files: true });
    expect([read(thread.view.cwd, 'new.txt'), read(thread.view.cwd, 'shell.txt')]).toEqual([undefined, undefined]);
  },
);
