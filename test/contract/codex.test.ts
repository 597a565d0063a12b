import { say, use } from '../../src/scripted/steps.ts';
import { codexEnvironment, escalated, inBackground } from '../support/codex.ts';
import { describeContract, untilExists } from './contract.ts';

describeContract({
  agent: 'codex',
  setUp: codexEnvironment,
  command: escalated,
  continuation: (file, wake) => ({ go: [use(inBackground(untilExists(file))), say('started')], wake: [wake] }),
  imports: true,
  process: /codex app-server$/,
});
