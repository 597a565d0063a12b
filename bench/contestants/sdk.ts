// The floor: relay.js, which stores nothing and holds one conversation for each start.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import type { Plays } from '../../src/scripted/model.ts';
import { readLines } from '../../src/system/lines.ts';
import { openHost } from '../../test/support/host.ts';
import { closedLater } from '../cleanup.ts';
import { type Contestant, terminate, turnListener } from './contestant.ts';

export async function sdk(plays?: Plays): Promise<Contestant> {
  const { cwd, env } = closedLater(await openHost(plays, { start: false }));
  let relay: ChildProcessWithoutNullStreams;
  let turn = turnListener();
  return {
    async start() {
      relay = spawn(process.execPath, [path.join(import.meta.dirname, 'relay.js')], { cwd, env });
      readLines(relay.stdout, Number.POSITIVE_INFINITY, (line) => {
        const { type, event } = JSON.parse(line);
        if (event?.delta?.text) turn.add(event.delta.text);
        if (type === 'result') turn.end();
      });
      await once(relay.stdout, 'data');
    },
    stop: () => terminate(relay),
    pids: async () => [relay.pid as number],
    open: async () => ({
      id: 'only',
      ask(prompt, onText) {
        turn = turnListener(onText);
        relay.stdin.write(`${JSON.stringify(prompt)}\n`);
        return turn.whole;
      },
    }),
  };
}
