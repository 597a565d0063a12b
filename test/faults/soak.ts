// Races messages against the ends of background commands on the real Claude, while the daemon is killed at random.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { backgroundShell, numbered, paced, say, use } from '../../src/scripted/steps.ts';
import { openHost } from '../support/host.ts';
import { askedIn, saidIn } from '../support/thread.ts';

const WORDS = 8;
const THREADS = 2;
const words = (label: string) => numbered(label, WORDS);

/** Throws on the first thing that was lost, repeated or misfiled. The sleeps are the race, not waits. */
export async function soak({ kills, seed }: { kills: number; seed: number }) {
  const numbers = fc.sample(fc.noBias(fc.nat(1000)), { seed, numRuns: 10_000 });
  let drawn = 0;
  const below = (most: number) => (numbers[drawn++ % numbers.length] / 1000) * most;

  let wakes = 0;
  const plays = { wake: [() => say(paced(words(`wake${++wakes}`), 15))] };
  const host = await openHost(plays);
  try {
    const threads = await Promise.all(Array.from({ length: THREADS }, () => host.thread()));
    let killing = true;

    async function sendUntilAcknowledged(threadId: string, text: string) {
      const message = { threadId, id: randomUUID(), text };
      for (;;) {
        const refusal = await host.client.call('sendMessage', message).then(
          () => undefined,
          (error) => error,
        );
        if (!refusal) return;
        assert.equal(refusal.code, 'daemon_unavailable');
        await sleep(20);
      }
    }

    const sending = threads.map(async (thread, at) => {
      const sent = [];
      while (killing) {
        const name = `t${at}m${sent.length}`;
        plays[name] = [use(backgroundShell(`sleep ${(0.1 + below(0.6)).toFixed(2)}`)), say(paced(words(name), 15))];
        await sendUntilAcknowledged(thread.id, `##${name}`);
        sent.push(name);
        await sleep(below(1500));
      }
      return sent;
    });

    for (let count = 0; count < kills; count++) {
      await sleep(below(500));
      await host.kill();
      await sleep(below(200));
      await host.start();
    }
    killing = false;

    const sent = await Promise.all(sending);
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
    return { kills, seed, messages: sent.flat().length, continuations: continuations.length };
  } finally {
    await host.close();
  }
}

async function settledTurns(host, thread, sent: string[]) {
  const last = `##${sent.at(-1)}`;
  const followed = await thread.until(
    ({ status, turns }) => status === 'idle' && turns.some((turn) => askedIn(turn) === last),
  );
  const [turns, tasks] = [[], []];
  for (let more = true; more; ) {
    const page = await host.client.call('listTurns', { threadId: thread.id, before: turns[0]?.seq });
    turns.unshift(...page.turns);
    tasks.unshift(...page.tasks);
    more = page.hasEarlierTurns;
  }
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
