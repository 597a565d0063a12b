// npm run soak -- [--kills N] [--seed S]
import { parseArgs } from 'node:util';
import { soak } from './soak.ts';

const { values } = parseArgs({ options: { kills: { type: 'string', default: '200' }, seed: { type: 'string' } } });
const seed = Number(values.seed ?? Date.now() % 1_000_000);
console.log(`Killing the daemon ${values.kills} times, with seed ${seed}.`);
const { messages, continuations } = await soak({ kills: Number(values.kills), seed });
console.log(`${messages} messages and ${continuations} continuations: nothing lost, repeated or misfiled.`);
