// npm run soak -- [--kills N] [--seed S]
import { parseArgs } from 'node:util';
import { soak } from './soak.ts';

const { values } = parseArgs({ options: { kills: { type: 'string', default: '200' }, seed: { type: 'string' } } });
const seed = Number(values.seed ?? Date.now() % 1_000_000);
console.log(`Killing the daemon ${values.kills} times, with seed ${seed}.`);
const { messages, continuations, triggers, checkLoops, merges } = await soak({ kills: Number(values.kills), seed });
const work = `${messages} messages, ${continuations} continuations, ${triggers} triggers, ${checkLoops} check loops`;
console.log(`${work} and ${merges} merges: nothing lost, repeated, misfiled or half done.`);
