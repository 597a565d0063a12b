// What each recording shows. Every step waits for the one before, so a remade recording has the same order.
import fs from 'node:fs';
import path from 'node:path';
import {
  after,
  backgroundShell,
  dropped,
  fail,
  gate,
  reply,
  say,
  shell,
  subagent,
  think,
  tool,
  use,
} from '../../src/scripted/steps.ts';

const waitFor = (file: string) => `sh -c 'until [ -e ${file} ]; do sleep 0.05; done'`;

export const SCENES = {
  async 'dropped-stream'({ plays, send, seen }) {
    const cut = gate();
    const attempts = [dropped('half ', 'a', cut), reply(think('Once ', 'more.'), say('whole ', 'answer'))];
    Object.assign(plays, { go: [() => attempts.shift()], bad: [fail(400, 'no such thing')] });
    await send('##go');
    await seen('item.appended');
    cut.open();
    await seen('turn.ended');
    await send('##bad');
    await seen('turn.ended', 2);
  },

  async 'two-task-ends'({ plays, cwd, send, seen }) {
    const held = gate();
    plays.go = [
      use(backgroundShell(waitFor('a'), 'A')),
      use(backgroundShell(waitFor('b'), 'B')),
      after(held, say('ok')),
    ];
    await send('##go');
    await held.reached;
    for (const [at, file] of ['a', 'b'].entries()) {
      fs.writeFileSync(path.join(cwd, file), '');
      await seen('task.ended', at + 1);
    }
    held.open();
    await seen('turn.ended', 2);
  },

  async 'steer-and-stop'({ agent, plays, send, seen, queued }) {
    const held = gate();
    Object.assign(plays, { go: [after(held, use(shell('echo hi')))], steer: [say('cut ', 'short', gate())] });
    await send('##go');
    await held.reached;
    await send('##steer', true);
    await queued(2);
    held.open();
    await seen('item.appended');
    await send('##late', true);
    await agent.withdraw('##late');
    await seen('message.returned');
    await agent.interrupt();
    await seen('turn.ended');
  },

  async 'resumed-subagent'({ plays, send, seen }) {
    const [first, second] = [gate(), gate()];
    const resume = async () =>
      use(tool('SendMessage', { to: (await seen('task.started')).task.id, summary: 'More', message: '##more' }));
    Object.assign(plays, {
      go: [use(subagent('child'))],
      child: [after(first, use(subagent('nested', { run_in_background: false }))), say('first report')],
      again: [resume],
      more: [after(second, say('second report'))],
    });
    await send('##go');
    await seen('turn.ended');
    first.open();
    await seen('turn.ended', 2);
    await send('##again');
    await seen('turn.ended', 3);
    second.open();
    await seen('turn.ended', 4);
  },

  async 'edit-and-compact'({ agent, plays, cwd, send, seen }) {
    const file_path = path.join(cwd, 'list.txt');
    fs.writeFileSync(file_path, 'a\nb\n');
    plays.go = [use(tool('Edit', { file_path, old_string: 'b', new_string: 'B' }))];
    await send('##go');
    await agent.answer((await seen('request.opened')).request.id, { decision: 'allow' });
    await seen('turn.ended');
    await send('/compact');
    await seen('turn.ended', 2);
  },
};
