import fs from 'node:fs';
import path from 'node:path';
import { say, tool } from '../../src/scripted/steps.ts';
import { piEnvironment } from '../support/pi.ts';
import { describeContract } from './contract.ts';

/** Pi goes on by itself only through an extension. */
const WAKER = `
import fs from 'node:fs';
export default (pi) => pi.on('session_start', (_, { cwd }) => {
  const timer = setInterval(() => {
    if (!fs.existsSync(cwd + '/wake-me') || !fs.existsSync(cwd + '/proceed')) return;
    clearInterval(timer);
    pi.sendMessage({ customType: 'watch', content: '##wake', display: true }, { triggerTurn: true });
  }, 20).unref();
});`;

describeContract({
  agent: 'pi',
  setUp(place) {
    const env = piEnvironment(place);
    fs.writeFileSync(path.join(place.home, '.pi/agent/extensions/waker.js'), WAKER);
    return env;
  },
  plainSetUp: piEnvironment,
  command: (command) => tool('bash', { command }),
  continuation: (_, wake) => ({
    go: [{ tools: [tool('bash', { command: 'touch wake-me' })] }, say('started')],
    wake: [wake],
  }),
  imports: true,
  process: /^pi(-rpc)?$|\/pi --mode rpc/,
});
