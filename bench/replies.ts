import assert from 'node:assert/strict';
import { say } from '../src/scripted/steps.ts';
import { underWay } from './contestants/all.ts';
import type { Contestant, Entrant } from './contestants/contestant.ts';
import { meter, peakRssBytes, settled } from './proc.ts';

/** Has a fresh contestant take one turn for each reply. Every reply must arrive whole and come back from its store. */
export async function takeTurns<Made extends Contestant>(entrant: Entrant<Made>, replies: string[][]) {
  const plays = Object.fromEntries(replies.map((deltas, at) => [`reply${at}`, [say(deltas)]]));
  const texts = replies.map((deltas) => deltas.join(''));
  const { contestant, conversation, pids } = await underWay(entrant, plays);
  await settled(pids);
  const used = meter(pids);
  for (const [at, text] of texts.entries()) assert.equal(await conversation.ask(`Go on. ##reply${at}`), text);
  await settled(pids);
  const cost = { ...used(), peakRss: peakRssBytes(pids), indexBytes: 0 };
  await contestant.indexed?.();
  cost.indexBytes = used().writtenBytes - cost.writtenBytes;
  if (conversation.stored) {
    assert.deepEqual((await conversation.stored()).slice(1), texts);
    assert(cost.writtenBytes > 0, 'No write was counted. Set TMPDIR to a folder on a disk.');
  }
  return { cost, contestant, threadId: conversation.id };
}
