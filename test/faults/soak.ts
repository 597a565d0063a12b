// Races messages against the ends of background commands on the real Claude, while the daemon is killed at random.
// Triggers, check loops and merges run beside them.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { backgroundShell, numbered, paced, say, use } from '../../src/scripted/steps.ts';
import { openHost } from '../support/host.ts';
import { askedIn, saidIn } from '../support/thread.ts';
import { git, inRepository } from '../workspace/repos.ts';
import { callUntilAnswered, checkBase, fireTriggers, historyOf, mergeWork, runCheckLoops } from './soak-work.ts';

const WORDS = 8;
const THREADS = 2;
const words = (label: string) => numbered(label, WORDS);

/** Throws on the first thing that was lost, repeated, misfiled or half done. The sleeps are the race, not waits. */
export async function soak({ kills, seed }: { kills: number; seed: number }) {
  const numbers = fc.sample(fc.noBias(fc.nat(1000)), { seed, numRuns: 10_000 });
  let drawn = 0;
  const below = (most: number) => (numbers[drawn++ % numbers.length] / 1000) * most;

  let wakes = 0;
  const plays = { wake: [() => say(paced(words(`wake${++wakes}`), 15))] };
  const host = await openHost(plays, inRepository());
  try {
    const threads = await Promise.all(Array.from({ length: THREADS }, () => host.thread()));
    const waiting = await host.thread();
    const [looping, ...merging] = await Promise.all(
      ['loop', 'left', 'right'].map((branch) => host.thread({ worktree: true, branch })),
    );
    const start = git(host.cwd, 'rev-parse', 'HEAD');
    const rig = { host, plays, below, isKilling: true, merges: 0 };

    const sending = threads.map(async (thread, at) => {
      const sent = [];
      while (rig.isKilling) {
        const name = `t${at}m${sent.length}`;
        plays[name] = [use(backgroundShell(`sleep ${(0.1 + below(0.6)).toFixed(2)}`)), say(paced(words(name), 15))];
        await callUntilAnswered(rig, 'sendMessage', { threadId: thread.id, id: randomUUID(), text: `##${name}` });
        sent.push(name);
        await sleep(below(3000));
      }
      return sent;
    });

    async function kill() {
      for (let count = 1; count <= kills && rig.isKilling; count++) {
        // A merge needs a few seconds of one daemon's life to get to its last steps.
        await sleep(below(count % 2 ? 500 : 4000));
        await host.kill();
        await sleep(below(200));
        await host.start();
      }
      rig.isKilling = false;
    }

    const killing = kill();
    const [sent, triggers, checkLoops, merged] = await Promise.all([
      Promise.all(sending),
      fireTriggers(rig, waiting),
      runCheckLoops(rig, looping),
      Promise.all(merging.map((thread, at) => mergeWork(rig, thread, `w${at}`))),
      killing,
    ]).finally(() => {
      rig.isKilling = false;
      return killing;
    });
    checkBase(host, start, merged.flat());
    const turns = await Promise.all(threads.map((thread, at) => settledTurns(host, thread, sent[at])));
    const continuations = turns.flat().filter(({ origin }) => origin === 'agent');
    assert.deepEqual(
      continuations.map(saidIn).sort(),
      Array.from({ length: wakes }, (_, at) =>
        words(`wake${at + 1}`)
          .join('')
          .trim(),
      ).sort(),
    );
    return {
      kills,
      seed,
      messages: sent.flat().length,
      continuations: continuations.length,
      triggers,
      checkLoops,
      merges: rig.merges,
    };
  } finally {
    await host.close();
  }
}

async function settledTurns(host, thread, sent: string[]) {
  const last = `##${sent.at(-1)}`;
  const followed = await thread.until(
    ({ status, turns }) => status === 'idle' && turns.some((turn) => askedIn(turn) === last),
  );
  const { turns, tasks } = await historyOf(host, thread.id);
  assert.deepEqual(followed.turns, turns.slice(-followed.turns.length), 'the live client equals a fresh load');
  assert.deepEqual(followed.queue, []);
  assert.deepEqual(
    turns.filter(({ origin }) => origin === 'user').map((turn) => [askedIn(turn), saidIn(turn)]),
    sent.map((name) => [`##${name}`, words(name).join('').trim()]),
  );
  assert.deepEqual(new Set([...turns, ...tasks].map(({ status }) => status)), new Set(['completed']));
  assert.equal(tasks.length, sent.length);
  // One request for the command and one for the reply.
  for (const name of sent) assert.equal(host.model.count(name), 2, `${name} reached the model once`);
  return turns;
}
