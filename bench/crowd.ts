// Many threads stream at once, and several clients follow each.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../src/client/client.ts';
import { isProse } from '../src/protocol/changes.ts';
import type { ThreadFrame } from '../src/protocol/live.ts';
import type { Plays } from '../src/scripted/model.ts';
import { gate, pause, say } from '../src/scripted/steps.ts';
import { listProcesses } from '../src/system/process-table.ts';
import { closedLater, scoped } from './cleanup.ts';
import { afterturn } from './contestants/afterturn.ts';
import { turnListener } from './contestants/contestant.ts';
import { besideSmall } from './figure.ts';
import { cpuMeter, meter, settled } from './proc.ts';
import { interleaved, percentile } from './sampling.ts';
import { DELTAS_PER_SECOND, pacedReply, words } from './workloads.ts';

const THREADS = 50;
const CLIENTS = 10;
const SECONDS = 3;
const DELTAS = SECONDS * DELTAS_PER_SECOND;
/** Opens each reply before the measured stretch, which would otherwise begin with 50 commits at once. */
const LEAD = 'Ready:';
const DELIVERY_TIMEOUT_MS = 60_000;

/** Reads frames without building a view: 500 of those would make this process the slow part. */
function listen(client: Client, thread: string, onText: (chars: number) => void) {
  const turn = turnListener((chars) => onText(chars - LEAD.length));
  return new Promise<typeof turn>((resolve) => {
    const frame = (json: string) => {
      const received: ThreadFrame = JSON.parse(json);
      if (received.type === 'snapshot') resolve(turn);
      if (received.type !== 'changes') return;
      for (const change of received.changes) {
        if (change.type === 'append') turn.add(change.text);
        if (change.type !== 'put' || change.kind !== 'item' || !isProse(change.record)) continue;
        if (change.record.status === 'running') turn.add(change.record.text);
      }
      if (received.summary?.status === 'idle') turn.end();
    };
    closedLater(client.connect({ thread }, { frame, closed: turn.end }));
  });
}

export async function streamToCrowd(config?: object) {
  const plays: Plays = {};
  const { host, start, pids } = await afterturn(plays, config);
  await start();
  const threadIds: string[] = [];
  while (threadIds.length < THREADS) threadIds.push((await host.client.call('createThread', { cwd: host.cwd })).id);

  async function stream(count: number) {
    const lags: number[] = [];
    // The gates keep the agents' starts and the turns' ends out of the stretch that is measured.
    const [begin, finish] = [gate(), gate()];
    const streams = [];
    for (const [at, threadId] of threadIds.slice(0, count).entries()) {
      const reply = pacedReply(words(DELTAS));
      const asked = gate();
      asked.open();
      // Spread over one gap between deltas, as threads that know nothing of each other are.
      plays[`thread${at}`] = [say(LEAD, asked, begin, pause((at / count) * (1000 / DELTAS_PER_SECOND)), reply, finish)];
      const listeners = Array.from({ length: CLIENTS }, () => listen(host.client, threadId, reply.listener(lags)));
      streams.push({ reply, turns: await Promise.all(listeners) });
      await host.client.call('sendMessage', { threadId, text: `##thread${at}` });
      await asked.reached;
    }
    const { runnerPid } = await host.client.call('status');
    const agents = (await listProcesses()).flatMap(({ pid, parent }) => (parent === runnerPid ? pid : []));
    await settled(agents);
    const used = meter(await pids());
    const usedByRest = cpuMeter([...agents, process.pid]);
    begin.open();
    for (const deadline = Date.now() + DELIVERY_TIMEOUT_MS; lags.length < count * CLIENTS * DELTAS; await sleep(10)) {
      assert(Date.now() < deadline, 'Some deltas never arrived.');
    }
    // By the time that the replies should take, so that falling behind cannot pass for using less.
    const [cores = 0, restCores = 0] = [used(), usedByRest()].map(({ cpuMs }) => cpuMs / (SECONDS * 1000));
    finish.open();
    for (const { reply, turns } of streams) for (const turn of turns) assert.equal(await turn.whole, LEAD + reply.text);
    return { cores, restCores, lagMs: percentile(lags, 0.99) };
  }

  const scores = await interleaved({ small: 1, large: THREADS }, { rounds: 3 }, (count) => scoped(() => stream(count)));
  return besideSmall('1 thread', scores);
}
