import path from 'node:path';
import { tool } from '../../src/scripted/steps.ts';
import { writeFiles } from '../support/agent-checks.ts';
import { startHost } from '../support/host.ts';
import { piEnvironment } from '../support/pi.ts';

export const bash = (command: string) => tool('bash', { command });

/** `extension` is the body of a user's extension, which has `pi` and `fs`. */
export async function startPi(plays = {}, { extension = '', settings = {}, config = {}, thread = {} } = {}) {
  const host = await startHost(plays, {
    config,
    setUp(place) {
      const source = `import fs from 'node:fs';\nexport default (pi) => { ${extension} };`;
      writeFiles(path.join(place.home, '.pi/agent/extensions'), extension ? { 'users.js': source } : {});
      return piEnvironment(place, settings);
    },
  });
  return { host, thread: await host.thread({ agent: 'pi', ...thread }) };
}

/** Wakes Pi each time that the file "wake" appears. */
export const WAKER = `pi.on('session_start', (_, { cwd }) => void setInterval(() => {
  if (!fs.existsSync(cwd + '/wake')) return;
  fs.rmSync(cwd + '/wake');
  pi.sendMessage({ customType: 'watch', content: 'Build done ##wake', display: true }, { triggerTurn: true, deliverAs: 'followUp' });
}, 20).unref());`;
