import assert from 'node:assert/strict';
import { TerminalLink } from '../../src/client/terminal-link.ts';
import { say } from '../../src/scripted/steps.ts';
import { closedLater } from '../cleanup.ts';
import { afterturn } from '../contestants/afterturn.ts';
import type { Figure } from '../figure.ts';
import { peakRssBytes } from '../proc.ts';
import { percentile } from '../sampling.ts';
import { pacedReply, words } from '../workloads.ts';

export async function measure(): Promise<Figure[]> {
  const reply = pacedReply(words(100));
  const { host, start, open, pids } = await afterturn({ paced: [say(reply)] });
  await start();
  const { id: threadId, ask } = await open();
  async function lagMs(): Promise<number> {
    const lags: number[] = [];
    assert.equal(await ask('##paced', reply.listener(lags)), reply.text);
    return percentile(lags, 0.5);
  }

  await host.client.call('openTerminal', { threadId });
  let onOutput = (_: string) => {};
  const shown = (text: string) =>
    new Promise<void>((resolve) => {
      let tail = '';
      onOutput = (data) => {
        tail = tail.slice(-text.length) + data;
        if (tail.includes(text)) resolve();
      };
    });
  const viewer = (draw: (data: string, afresh: boolean, drawn: () => void) => void) => {
    const ignore = () => {};
    const listener = { size: () => ({ cols: 80, rows: 24 }), draw, connectivity: ignore, ended: ignore };
    return closedLater(new TerminalLink(host.client, threadId, listener));
  };
  viewer(() => {});
  const reader = viewer((data, _, drawn) => {
    onOutput(data);
    drawn();
  });
  await shown('');
  async function run(command: string, until: string): Promise<void> {
    reader.type(`${command}\r`);
    await shown(until);
  }
  const terminal = host.processes().filter(({ command }) => command.endsWith('terminal.js'));
  assert.equal(terminal.length, 1);
  const all = [...(await pids()), ...terminal.map(({ pid }) => pid)];
  let floods = 0;
  const peakAfter = async (megabytes: number) => {
    await run(
      `yes ${'x'.repeat(70)} | head -c ${megabytes}000000; echo; echo over$((${++floods}+1)).`,
      `over${floods + 1}.`,
    );
    return peakRssBytes(all);
  };

  await lagMs();
  const quietMs = await lagMs();
  const [idlePeak, firstPeak, secondPeak] = [await peakAfter(0), await peakAfter(100), await peakAfter(100)];
  await run('yes', 'y\r\ny\r\n');
  const floodedMs = await lagMs();
  return [
    {
      measure: 'A terminal prints 100 MB: peak RSS, its own process included',
      unit: 'memory',
      ours: firstPeak,
      against: { name: 'before', value: idlePeak },
    },
    {
      measure: 'The same, after 100 MB more',
      unit: 'memory',
      ours: secondPeak,
      against: { name: 'before', value: firstPeak },
    },
    {
      measure: "A reply's lag while it runs `yes`, p50",
      unit: 'ms',
      ours: floodedMs,
      against: { name: 'quiet', value: quietMs },
    },
  ];
}
