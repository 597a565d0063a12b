import { say, tool, use } from '../../src/scripted/steps.ts';
import { opencodeEnvironment } from '../support/opencode.ts';
import { describeContract, untilExists } from './contract.ts';

const command = (command: string) => tool('bash', { command, description: 'A command' });

describeContract({
  agent: 'opencode',
  setUp: (place) => opencodeEnvironment(place, { permission: { bash: 'ask' } }),
  command,
  continuation: (file, wake) => ({
    go: [
      use(tool('task', { description: 'Watch', prompt: '##child', subagent_type: 'general', background: true })),
      say('started'),
    ],
    // Its report is what the parent wakes to.
    child: [use(command(untilExists(file))), say('##wake')],
    wake: [wake],
  }),
  imports: true,
  process: /opencode serve/,
});
