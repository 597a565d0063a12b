// Side questions on each real agent.
import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { fail, gate, say, shell, tool, use } from '../../src/scripted/steps.ts';
import { claudeAcp, gemini, opencodeAcp } from '../acp/rigs.ts';
import { codexEnvironment } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { opencodeEnvironment } from '../support/opencode.ts';
import { piEnvironment } from '../support/pi.ts';
import { outline } from '../support/thread.ts';

const bash = (command: string) => tool('bash', { command, description: 'A command' });

/** Each thread is in its most permissive mode. `forks` means that the agent answers from a copy of its session. */
const RIGS = {
  claude: { agent: 'claude', mode: 'acceptEdits', command: shell, forks: true },
  codex: {
    agent: 'codex',
    mode: 'full-access',
    setUp: codexEnvironment,
    command: (cmd) => tool('exec_command', { cmd }),
    forks: true,
  },
  opencode: {
    agent: 'opencode',
    mode: 'build',
    setUp: (place) => opencodeEnvironment(place),
    command: bash,
    forks: true,
  },
  pi: { agent: 'pi', setUp: piEnvironment, command: bash, forks: true },
  gemini: { ...gemini, mode: 'yolo' },
  'claude-agent-acp': { ...claudeAcp(2), mode: 'acceptEdits' },
  'opencode acp': { ...opencodeAcp(), command: bash },
};

/** Codex has no switch for these tools, which reach nothing outside the model's own turn. */
const HARMLESS = ['request_user_input', 'update_plan'];

const toolsOffered = ({ tools = [] }) =>
  tools
    .flatMap((each) => each.functionDeclarations ?? each)
    .map((each) => each.name ?? each.function?.name ?? each.type)
    .filter((name) => name && !HARMLESS.includes(name));

test.for(Object.keys(RIGS))('%s answers a side question during a turn, with no tools and no trace', async (name) => {
  const rig = RIGS[name];
  const held = gate();
  let made = '';
  const host = await startHost(
    {
      first: [say('The password is tulip.')],
      go: [say('one ', 'two ', held, 'three')],
      side: [say('It is ', 'tulip.')],
      sneak: [() => use(rig.command(`touch ${made}`)), fail(400)],
    },
    rig,
  );
  made = path.join(host.cwd, 'made.txt');
  const thread = await host.thread({ agent: rig.agent, mode: rig.mode });
  const tokens = async () => (await host.client.call('getUsage')).total.tokens;
  await thread.send('##first');
  await thread.ended(1);
  await thread.send('##go');
  await thread.saying('one');
  const tokensBefore = await tokens();

  expect(await thread.call('askQuestion', { text: 'Which password? ##side' })).toEqual({ answer: 'It is tulip.' });
  const { body } = await host.model.requested('side');
  expect(JSON.stringify(body)).toContain('The password is tulip.');
  expect(JSON.stringify(body)).toContain('##go');
  expect(JSON.stringify(body).includes('<earlier-conversation>')).toBe(!rig.forks);
  expect(toolsOffered(body)).toEqual([]);
  expect(await tokens()).toBeGreaterThan(tokensBefore);

  // An agent either reports the call, which ends the question, or refuses it silently and asks the model again.
  await thread.call('askQuestion', { text: '##sneak' }).catch((error) => expect(error.code).toBe('agent_unavailable'));
  expect(host.model.count('sneak')).toBeGreaterThan(0);
  expect(fs.existsSync(made)).toBe(false);

  held.open();
  await thread.send('##next');
  expect(outline(await thread.ended(3)).map(([, , asked]) => asked)).toEqual(['##first', '##go', '##next']);
  expect(JSON.stringify((await host.model.requested('next')).body)).not.toContain('##side');
  // Gemini CLI saves every session, but under the empty folder in which it answered.
  const isTranscript = (file: string) => /\.jsonl$/.test(file) && !file.includes('side-questions');
  const saved = fs.readdirSync(host.home, { recursive: true, encoding: 'utf8' }).filter(isTranscript);
  expect(saved.filter((file) => fs.readFileSync(path.join(host.home, file), 'utf8').includes('##side'))).toEqual([]);
  if (name.startsWith('opencode')) {
    const file = fs
      .readdirSync(host.home, { recursive: true, encoding: 'utf8' })
      .find((each) => each.endsWith('opencode.db'));
    const db = new DatabaseSync(path.join(host.home, file), { readOnly: true });
    expect(db.prepare('SELECT id FROM session').all()).toHaveLength(1);
    db.close();
  }
});
