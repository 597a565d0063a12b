import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { startHost } from '../support/host.ts';

test('a leading ~ is the home folder in the config, in AFTERTURN_HOME and in a quoted path', async () => {
  const env = { CLAUDE_CONFIG_DIR: '~/.claude-work', MY_PATH: '/bin:~/bin', OTHER: 'a~/b' };
  const script = '#!/bin/sh\necho "$CLAUDE_CONFIG_DIR $MY_PATH $OTHER $*" > "$HOME/seen"\n';
  const agents = {
    work: { adapter: 'claude', env },
    own: { adapter: 'acp', command: '~/agent', args: ['~/a', '--b=~/b', '~c'], env },
  };
  const { home, cwd, cli, client } = await startHost({}, { config: { agents } });
  fs.writeFileSync(path.join(home, 'agent'), script, { mode: 0o755 });
  await client.call('checkAgent', { agent: 'own' });
  const seen = fs.readFileSync(path.join(home, 'seen'), 'utf8');
  expect(seen.replaceAll(home, 'HOME')).toBe('HOME/.claude-work /bin:HOME/bin a~/b HOME/a --b=HOME/b ~c\n');

  const run = ['run', '--agent', 'work', '--cwd=~/project', '--attach=~/seen', '##go'];
  expect(await cli(run, { env: { AFTERTURN_HOME: '~/data' } })).toMatchObject({ code: 0 });
  expect((await client.call('listThreads')).threads).toMatchObject([{ cwd }]);
  expect([fs.existsSync(path.join(home, '.claude-work')), fs.existsSync(path.join(cwd, '~'))]).toEqual([true, false]);
});
