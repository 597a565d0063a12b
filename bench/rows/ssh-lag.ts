import assert from 'node:assert/strict';
import { say } from '../../src/scripted/steps.ts';
import { openSshd } from '../../test/remote/sshd.ts';
import { closedLater } from '../cleanup.ts';
import { afterturn } from '../contestants/afterturn.ts';
import { underWay } from '../contestants/all.ts';
import { besideSmall } from '../figure.ts';
import { interleaved, percentile } from '../sampling.ts';
import { DELTAS_PER_SECOND, pacedReply, words } from '../workloads.ts';

/** A reply, followed at its own daemon and at a second one that reaches it through a real sshd on loopback. */
export async function measure() {
  const reply = pacedReply(words(2 * DELTAS_PER_SECOND));
  const { contestant: far, conversation } = await underWay(afterturn, { paced: [say(reply)] });
  const near = await afterturn();
  closedLater(await openSshd(near.host, far.host));
  await near.start();
  await near.host.client.call('addMachine', { name: 'far', ssh: 'box' });
  // A thread each, so that each has one follower.
  const { id } = await near.host.client.call('createThread', { machine: 'far', cwd: far.host.cwd });
  const ways = { small: conversation, large: await near.resume(id) };
  const scores = await interleaved(ways, { rounds: 5, warmUps: 1 }, async ({ ask }) => {
    const lags: number[] = [];
    assert.equal(await ask('##paced', reply.listener(lags)), reply.text);
    return { lagMs: percentile(lags, 0.5) };
  });
  return [besideSmall('direct', scores)("Model's write to client through SSH, p50", 'lagMs', 'ms', { plus: 2 })];
}
