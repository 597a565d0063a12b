import { backgroundShell, say, shell, use } from '../../src/scripted/steps.ts';
import { describeContract, untilExists } from './contract.ts';

describeContract({
  agent: 'claude',
  command: shell,
  continuation: (file, wake) => ({
    go: [use(backgroundShell(untilExists(file))), say('started')],
    wake: [wake],
  }),
  process: /claude --output-format/,
});
