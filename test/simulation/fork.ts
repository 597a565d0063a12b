// A fork takes many commits, and the story goes on between them.
import { fork } from '../../src/daemon/fork/fork.ts';
import { AfterturnError } from '../../src/protocol/errors.ts';
import { newThread } from '../../src/thread/state.ts';
import { EVERYTHING } from './checks.ts';
import { Truth } from './truth.ts';
import type { World } from './world.ts';

/** Once made, it is a thread like any other. */
export async function forkThread(world: World, original): Promise<void> {
  const { daemon, choose } = world;
  const { turns, cursor, agent } = daemon.reader.thread(original.id, EVERYTHING);
  const count = choose.upTo('turns in fork', turns.filter(({ status }) => status !== 'running').length);
  const last = turns[count - 1];
  const id = world.newId('thread');
  const fresh = newThread({ id, agent, cwd: `/${id}`, settings: {} }, world.clock.now());
  fresh.head.lastTurn = last && { id: last.id, status: last.status };
  world.trace?.('user', original.id, 'fork', count, id);
  world.forksUnderWay++;
  try {
    await fork(daemon, original.id, turns[count]?.seq ?? cursor + 1, fresh);
  } catch (error) {
    if (!(error instanceof AfterturnError)) throw error;
    return world.trace?.('fork refused', id, error.code);
  } finally {
    world.forksUnderWay--;
  }
  world.trace?.('forked', id);
  const past = new Truth(world, original).pastOfFork(count);
  world.expect(past[0].at(-1)?.id === last?.id, `${id} was made without its last turn`);
  const asked = past[0].flatMap(({ items }) => items).filter((item) => original.messages.has(item.id));
  const messages = new Map(asked.map(({ id, text }) => [id, { text }]));
  world.threads.set(id, { id, facts: [], past, messages, answered: new Set() });
}
