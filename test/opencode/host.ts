import { tool } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { opencodeEnvironment } from '../support/opencode.ts';

export const bash = (command: string) => tool('bash', { command, description: 'A command' });
export const task = (play: string, more = {}) =>
  tool('task', { description: `${play} agent`, prompt: `##${play}`, subagent_type: 'general', ...more });
export const servers = (host) => host.processes().filter(({ command }) => /opencode serve/.test(command));

/** `own` is added to OpenCode's configuration, and `config` is Afterturn's. */
export async function startOpenCode(plays = {}, { own = {}, config = {} } = {}) {
  const host = await startHost(plays, { config, setUp: (place) => opencodeEnvironment(place, own) });
  return { host, thread: await host.thread({ agent: 'opencode' }) };
}
