import type { Plays } from '../src/scripted/model.ts';
import type { Host } from '../test/support/host.ts';
import { initRepository } from '../test/workspace/repos.ts';
import type { Contestant, Entrant } from './contestants/contestant.ts';

const FILES = 200;

/** A started contestant whose folder is a small git repository, so that it takes snapshots as in real use. */
export async function inRepository<Made extends Contestant & { host: Host }>(entrant: Entrant<Made>, plays: Plays) {
  const contestant = await entrant(plays);
  const files = Array.from({ length: FILES }, (_, at) => [`src/${at % 10}/${at}.ts`, `export const n = ${at};\n`]);
  initRepository(contestant.host.cwd, Object.fromEntries(files));
  await contestant.start();
  return contestant;
}
