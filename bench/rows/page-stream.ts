import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { gate, say } from '../../src/scripted/steps.ts';
import { load, newTab, openBrowser, showing } from '../browser.ts';
import { scoped } from '../cleanup.ts';
import { HOSTS, underWay } from '../contestants/all.ts';
import { besideOpencode } from '../figure.ts';
import { each, interleaved } from '../sampling.ts';
import { closingOf, DELTAS_PER_SECOND, deltasOf, markdownReply, pacedReply } from '../workloads.ts';

const DELTAS = 10 * DELTAS_PER_SECOND;
const STEPS = [1, 2, 3];
/** Lets the page finish what it loads after it is usable. */
const CALM_MS = 500;

export async function measure() {
  const text = STEPS.map(markdownReply).join('\n\n');
  const reply = pacedReply(deltasOf(text, DELTAS));
  let ending = gate();
  const hosts = await each(HOSTS, (entrant) => underWay(entrant, { paced: [() => say(reply, ending)] }));
  const browser = await openBrowser();
  const scores = await interleaved(hosts, { rounds: 3 }, ({ contestant }) =>
    scoped(async () => {
      const conversation = await contestant.open();
      await conversation.ask('##hello');
      const tab = await newTab(browser, contestant);
      await load(tab, contestant.addressOf(conversation.id), 'Hello.');
      await sleep(CALM_MS);
      const devTools = await tab.context().newCDPSession(tab);
      await devTools.send('Performance.enable');
      const threadMs = async () => {
        const { metrics } = await devTools.send('Performance.getMetrics');
        return 1000 * Number(metrics.find(({ name }) => name === 'ThreadTime')?.value);
      };

      ending = gate();
      const before = await threadMs();
      const said = conversation.ask('##paced');
      await ending.reached;
      // While the turn still runs, so that a page cannot win by drawing only finished replies.
      await showing(tab, closingOf(STEPS.length));
      const cpuMs = (await threadMs()) - before;
      ending.open();
      assert.equal(await said, text);
      return { cpuMs };
    }),
  );
  return [besideOpencode(scores)('Browser main thread, 10 s at 50 deltas/s: CPU', 'cpuMs', 'ms', { oneIn: 2 })];
}
