import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentEvent } from '../../src/protocol/events.ts';
import { say } from '../../src/scripted/steps.ts';
import { commandItem, seed, textItem } from '../../test/support/seed.ts';
import { afterturn } from '../contestants/afterturn.ts';
import { besideSmall, type Figure } from '../figure.ts';
import { meter } from '../proc.ts';
import { each, interleaved, percentile, timed } from '../sampling.ts';
import { deltasOf, pacedReply } from '../workloads.ts';

const ALIKE = { times: 1.5 };
const LINEAR = { times: 10 };
const times = <Made>(count: number, make: (at: number) => Made) => Array.from({ length: count }, (_, at) => make(at));

export async function measure(): Promise<Figure[]> {
  return [...(await longReply()), ...(await wideTurns()), ...(await heavyThread())];
}

async function longReply(): Promise<Figure[]> {
  const code = times(25_000, (at) => `const value${at} = compute(${at * 7919});`.padEnd(39)).join('\n');
  const reply = pacedReply(deltasOf(`\`\`\`ts\n${code}\n\`\`\``, 250));
  const { start, open, pids, stop } = await afterturn({ hello: [say('Hello.')], long: [say(reply)] });
  await start();
  const thread = await open();
  await thread.ask('##hello');
  const used = meter(await pids());
  assert.equal(await thread.ask('##long'), reply.text);
  const ours = used().writtenBytes;
  await stop();
  const against = { name: 'its text', value: reply.text.length };
  return [{ measure: 'A code block of 1 MB, streamed for 5 s: bytes written', unit: 'bytes', ours, against }];
}

function subagent(at: number): AgentEvent[] {
  const id = `scout-${at}`;
  const inTask = (event: AgentEvent) => ('item' in event ? { ...event, item: { ...event.item, taskId: id } } : event);
  return [
    { type: 'task.started', task: { id, kind: 'subagent', title: `Scout ${at}`, detail: 'Look around. '.repeat(40) } },
    ...times(10, (step) => inTask(commandItem(`ls ${step}`, 'a file\n'.repeat(40)))),
    { type: 'task.ended', id, status: 'completed', summary: 'Nothing here. '.repeat(40) },
  ];
}

async function wideTurns(): Promise<Figure[]> {
  const { host, start, stop } = await afterturn();
  const threads = seed(host, ({ thread, turn }) => {
    const withTurn = (events: AgentEvent[]) => {
      const id = thread();
      turn(id, 'Go.', events, 100);
      return id;
    };
    const ofScale = (scale: number) => ({
      scale,
      calls: withTurn(times(1000 * scale, (at) => commandItem(`ls ${at}`, `file ${at}\n`.repeat(40)))),
      subagents: withTurn(times(20 * scale, subagent).flat()),
    });
    return { small: ofScale(1), large: ofScale(10) };
  });
  await start();
  const { client } = host;
  const firstFrame = (thread: string, cursor?: number) =>
    new Promise<string>((resolve) => {
      const frame = (json: string) => {
        connection.close();
        resolve(JSON.parse(json).type);
      };
      const connection = client.connect({ thread, cursor }, { frame, closed: () => resolve('closed') });
    });
  const scores = await interleaved(threads, { rounds: 15, warmUps: 3 }, async ({ scale, calls, subagents }) => {
    const { cursor, turns } = await client.call('getThread', { threadId: calls });
    const page = { threadId: calls, turnId: turns[0]?.id, before: turns[0]?.items[0]?.seq };
    return {
      openMs: await timed(async () => assert.equal(await firstFrame(calls), 'snapshot')),
      pageMs: await timed(async () => assert.equal((await client.call('listItems', page)).items.length, 500)),
      catchUpMs: await timed(async () => assert.equal(await firstFrame(calls, cursor - 500), 'changes')),
      tasksMs: await timed(async () =>
        assert.equal((await client.call('getThread', { threadId: subagents })).tasks.length, 20 * scale),
      ),
    };
  });
  await stop();
  const figure = besideSmall('1,000', scores);
  return [
    figure('A turn of 10,000 tool calls: open', 'openMs', 'ms', ALIKE),
    figure('The same: a page further back', 'pageMs', 'ms', ALIKE),
    figure('The same: resync at its end', 'catchUpMs', 'ms', ALIKE),
    besideSmall('20', scores)('A turn of 200 subagents: open', 'tasksMs', 'ms', LINEAR),
  ];
}

async function heavyThread(): Promise<Figure[]> {
  const scores = await each({ small: 50, large: 500 }, async (turns) => {
    const { host, start, stop } = await afterturn();
    const threadId = seed(host, ({ thread, turn }) => {
      const id = thread();
      const output = randomBytes(9000).toString('hex').replace(/.{8}/g, '$& ');
      for (let at = 0; at < turns; at++)
        turn(id, 'Go.', [...times(10, () => commandItem('cat log', output)), textItem('Done.')]);
      return id;
    });
    await start();
    const { client } = host;
    await client.call('getThread', { threadId, turns: 1 });
    /** How long `work` takes, and the daemon's slowest answers to another client meanwhile. */
    async function probed(work: () => Promise<unknown>) {
      const waits: number[] = [];
      let ms: number | undefined;
      const probing = (async () => {
        for (; ms === undefined; await sleep(2)) waits.push(await timed(() => client.call('status')));
      })();
      ms = await timed(work);
      await probing;
      return { ms, waitMs: percentile(waits, 1) };
    }
    const id = crypto.randomUUID();
    const fork = await probed(() => client.call('forkThread', { threadId, id }));
    const removal = await probed(() => client.call('deleteThread', { threadId }));
    assert.equal((await client.call('listOpenings', { threadId: id })).turns.length, turns);
    await stop();
    return { forkMs: fork.ms, forkWaitMs: fork.waitMs, deleteMs: removal.ms, deleteWaitMs: removal.waitMs };
  });
  const figure = besideSmall('10 MB', scores);
  return [
    figure('Fork a thread of 100 MB', 'forkMs', 'ms'),
    figure("The same: the daemon's slowest answer meanwhile", 'forkWaitMs', 'ms', { most: 100 }),
    figure('Delete a thread of 100 MB', 'deleteMs', 'ms'),
    figure("The same: the daemon's slowest answer meanwhile", 'deleteWaitMs', 'ms', { most: 100 }),
  ];
}
