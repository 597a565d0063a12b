import { expect, test } from 'vitest';
import { after, gate, say, tool, use } from '../../src/scripted/steps.ts';
import { callTool, codexEnvironment } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { opencodeEnvironment } from '../support/opencode.ts';
import { piEnvironment } from '../support/pi.ts';
import { begin, inRepository, read } from './repos.ts';

const RIGS = {
  codex: {
    setUp: codexEnvironment,
    write: callTool('apply_patch', '*** Begin Patch\n*** Add File: new.txt\n+new\n*** End Patch'),
  },
  opencode: { setUp: opencodeEnvironment, write: tool('write', { filePath: 'new.txt', content: 'new\n' }) },
  pi: { setUp: piEnvironment, write: tool('write', { path: 'new.txt', content: 'new\n' }) },
};

test.each(Object.keys(RIGS))("%s's edit in a worktree is marked as its own, and can be rewound", async (agent) => {
  const { setUp, write } = RIGS[agent];
  const held = gate();
  const host = await startHost({ edit: [after(held, use(write)), say('Done.')] }, inRepository({}, { setUp }));
  const thread = await host.thread({ agent, worktree: true });
  await begin(thread, '##edit', held);
  const { requests } = await thread.until((view) => view.requests.length || view.turns[0]?.endedAt);
  for (const { id } of requests) await thread.call('answerRequest', { requestId: id, decision: 'allow' });
  const [{ id }] = (await thread.idle()).turns;
  expect((await thread.call('getDiff', { turn: id })).files).toMatchObject([{ path: 'new.txt', byAgent: true }]);
  await thread.call('rewind', { turnId: id, files: true });
  expect(read(thread.view.cwd, 'new.txt')).toBeUndefined();
});
