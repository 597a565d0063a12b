// Each agent on its own command line, making sessions that Afterturn knows nothing of.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { locateClaude } from '../../src/agents/claude/program.ts';
import { USAGE } from '../../src/scripted/anthropic.ts';
import { shell, subagent, tool } from '../../src/scripted/steps.ts';
import { codexEnvironment, sandboxed, spawnAgent } from '../support/codex.ts';
import { opencodeEnvironment } from '../support/opencode.ts';
import { piEnvironment } from '../support/pi.ts';

export const claude = (await locateClaude({ adapter: 'claude', args: [], env: {} })).path;

const PI_SUBAGENTS = '../agents/node_modules/@earendil-works/pi-coding-agent/examples/extensions/subagent';

/** With the subagent extension that comes with Pi, and an agent for it to run. */
function piWithSubagents(place) {
  const env = piEnvironment(place, { extensions: [path.resolve(import.meta.dirname, PI_SUBAGENTS)] });
  const agents = path.join(place.home, '.pi/agent/agents');
  fs.mkdirSync(agents);
  fs.writeFileSync(path.join(agents, 'helper.md'), '---\nname: helper\ndescription: Helps\n---\n');
  return env;
}

const waitForAgent = tool('collaboration.wait_agent', { timeout_ms: 60_000 });
const opencodeTask = (prompt: string, id?: string) =>
  tool('task', { description: 'child agent', prompt, subagent_type: 'general', task_id: id });

/** `delegate` runs the play `child` in a subagent, and `followUp` then gives that one the play `later`. */
export const RIGS = {
  claude: {
    argv: (prompt, again) => [claude, '-p', prompt, ...(again ? ['--continue'] : []), '--allowedTools', 'Bash'],
    command: shell,
    delegate: [subagent('child', { run_in_background: false })],
  },
  codex: {
    setUp: codexEnvironment,
    argv: (prompt, again) => ['codex', 'exec', '--skip-git-repo-check', ...(again ? ['resume', '--last'] : []), prompt],
    command: sandboxed,
    delegate: [spawnAgent('child'), waitForAgent],
    followUp: [() => tool('collaboration.followup_task', { target: 'child', message: '##later' }), () => waitForAgent],
  },
  opencode: {
    setUp: opencodeEnvironment,
    // A run this short can leave the lock of OpenCode's own install behind, which would hold up the thread's server.
    argv: (prompt, again) => [
      'sh',
      '-c',
      'XDG_STATE_HOME=$HOME/terminal exec opencode "$@"',
      'sh',
      'run',
      ...(again ? ['--continue'] : []),
      prompt,
    ],
    command: (command) => tool('bash', { command, description: 'A command' }),
    delegate: [opencodeTask('##child')],
    followUp: [(id: string) => opencodeTask('##later', id)],
  },
  pi: {
    setUp: piWithSubagents,
    argv: (prompt, again) => ['pi', '-p', ...(again ? ['--continue'] : []), prompt],
    command: (command) => tool('bash', { command }),
    delegate: [tool('subagent', { agent: 'helper', task: '##child' })],
  },
};

/** `again`: goes on with the last session. */
export async function runOwn(
  host,
  agent: keyof typeof RIGS,
  prompt: string,
  again = false,
  more: string[] = [],
): Promise<void> {
  const [program, ...args] = RIGS[agent].argv(prompt, again);
  const child = spawn(program, [...args, ...more], {
    cwd: host.cwd,
    env: host.env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const [said, [code]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
  if (code) throw new Error(`${agent} exited with ${code}: ${said}`);
}

/** One pixel, in base64. */
export const IMAGE = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

export function imageFile({ cwd }): string {
  fs.writeFileSync(path.join(cwd, 'dot.png'), IMAGE, 'base64');
  return path.join(cwd, 'dot.png');
}

/** Those of a thread's messages and tool results, in base64. */
export async function imagesOf({ client }, threadId: string): Promise<string[]> {
  const { turns } = await client.call('getThread', { threadId });
  const images = turns.flatMap(({ items }) => items.flatMap((item) => item.attachments ?? item.images ?? []));
  const load = ({ id }) => client.call('getAttachment', { threadId, attachmentId: id });
  return (await Promise.all(images.map(load))).map((bytes) => Buffer.from(bytes).toString('base64'));
}

/** How many model calls Usage has counted. */
export const callsCounted = async (host) =>
  (await host.client.call('getUsage', {})).total.outputTokens / USAGE.output_tokens;

export async function importAll(host, agent?: string) {
  const { code, stdout, stderr } = await host.cli(['import', '--all', '--json', ...(agent ? ['--agent', agent] : [])]);
  if (code || stderr) throw new Error(`The import exited with ${code}: ${stderr}${stdout}`);
  return JSON.parse(stdout).results;
}
