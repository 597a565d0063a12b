import path from 'node:path';
import type { Browser } from 'playwright-core';
import { backgroundShell, type Step, say, use } from '../../src/scripted/steps.ts';
import { initRepository, write } from '../../test/workspace/repos.ts';
import { newTab, openBrowser } from '../browser.ts';
import { scoped } from '../cleanup.ts';
import { afterturn } from '../contestants/afterturn.ts';
import { besideSmall, type Figure, type Target } from '../figure.ts';
import { LARGE_INPUTS, LAST_WORDS, SCALES } from '../large-inputs.ts';
import { click, find, type PageCost, pageCostOf, shows, until } from '../page-cost.ts';
import { each } from '../sampling.ts';

type Cost = PageCost & { keyMs: number };

const IN_STEP = { times: SCALES.large / SCALES.small };
const AGENTS = {
  claude: { mode: 'acceptEdits', args: ['--allowedTools', 'Bash'] },
  busy: {
    adapter: 'acp',
    command: process.execPath,
    args: [path.resolve(import.meta.dirname, '../busy-agent.js'), LAST_WORDS],
  },
};

const lines = (count: number) => Array.from({ length: count }, (_, at) => `let a${at + 1} = 1;\n`).join('');

/** Each is uncommitted in a repository of its own, and the page must come to `last`. */
const diffsAt = (scale: number) => [
  {
    name: 'reviews 3,000 files',
    files: Object.fromEntries(
      Array.from({ length: 300 * scale }, (_, at) => [`src/${10_000 + at}.ts`, `${lines(20)}end(${at + 1});\n`]),
    ),
    last: `end(${300 * scale})`,
  },
  {
    name: 'reviews a file of 100,000 lines',
    files: { 'a.ts': lines(10_000 * scale) },
    last: `a${10_000 * scale} =`,
    unfolds: true,
  },
  {
    name: 'reviews a line of 1.5 MB',
    files: { 'a.js': `${'f(1);'.repeat(30_000 * scale)}last();\n` },
    last: 'last();',
  },
];

async function costsAt(browser: Browser, scale: number): Promise<Record<string, Cost>> {
  const { reply, tools, subagents } = LARGE_INPUTS;
  const print = `for n in $(seq ${10 * scale}); do seq 1000000 1124999; done`;
  const plays: Record<string, Step[]> = {
    print: [use(backgroundShell(`until [ -e go ]; do sleep 0.05; done; ${print}`, 'Print')), say('Started.')],
    wake: [say(LAST_WORDS)],
  };
  const contestant = await afterturn(plays, { agents: AGENTS });
  const { host } = contestant;
  await contestant.start();
  const tab = await newTab(browser, contestant);
  await tab.goto(host.url);

  const costs: Record<string, Cost> = {};
  const open = (threadId: string) => tab.evaluate(`history.pushState(null, '', '/threads/${threadId}')`);
  async function openNew(input = {}): Promise<string> {
    await tab.evaluate("history.pushState(null, '', '/usage')");
    const { id } = await host.client.call('createThread', { cwd: host.cwd, ...input });
    await open(id);
    await shows(tab, 'h2', 'Nothing here yet');
    return id;
  }
  async function time(name: string, work: () => Promise<unknown>) {
    const cost = await pageCostOf(browser, tab, work);
    const typing = await pageCostOf(browser, tab, async () => {
      await tab.evaluate("document.querySelector('.composer textarea').focus()");
      await tab.keyboard.type('abc');
    });
    costs[name] = { ...cost, keyMs: typing.longestMs };
  }

  const turns = [
    { input: reply, unfold: 'more lines' },
    { input: tools, unfold: 'Worked for', agent: 'busy', text: String(1000 * scale) },
    { input: subagents, unfold: 'Turns and tasks' },
  ];
  for (const { input, unfold, agent, text = '##large' } of turns) {
    if (!agent) Object.assign(plays, input.plays(scale, host.cwd));
    const threadId = await openNew({ agent });
    await time(`follows ${input.name}`, async () => {
      await host.client.call('sendMessage', { threadId, text });
      await shows(tab, 'p', LAST_WORDS);
      await click(tab, unfold);
    });
    await openNew();
    await time(`opens ${input.name}`, async () => {
      await open(threadId);
      await shows(tab, 'p', LAST_WORDS);
      await click(tab, unfold);
    });
  }

  await host.client.call('sendMessage', { threadId: await openNew(), text: '##print' });
  await shows(tab, 'p', 'Started.');
  await tab.locator('li.task-row button').first().click();
  await time('follows a task with 100 MB of output', async () => {
    write(host.cwd, { go: '' });
    await shows(tab, 'p', LAST_WORDS);
    await click(tab, 'Load the rest');
    await click(tab, 'more lines');
  });

  for (const [at, { name, files, last, unfolds }] of diffsAt(scale).entries()) {
    const cwd = path.join(host.home, `repository-${at}`);
    write(cwd, { 'README.md': '' });
    initRepository(cwd);
    write(cwd, files);
    await openNew({ cwd });
    await time(name, async () => {
      await click(tab, 'Changes');
      await shows(tab, 'ins', '');
      if (unfolds) await click(tab, 'more lines');
      await until(tab, `document.querySelector('.file-list').scrollTo({ top: 1e9 }), ${find('ins', last)}`);
    });
  }
  return costs;
}

export async function measure(): Promise<Figure[]> {
  const browser = await openBrowser();
  const { small, large } = await each(SCALES, (scale) => scoped(() => costsAt(browser, scale)));
  const beside = (name: string) => besideSmall('a tenth of it', { small: small[name], large: large[name] });
  function worst(measure: string, key: keyof Cost, unit: Figure['unit'], target: Target): Figure {
    const most = (costs: Record<string, Cost>) => Math.max(...Object.values(costs).map((cost) => cost[key]));
    return { measure, unit, ours: most(large), against: { name: 'a tenth of it', value: most(small) }, target };
  }
  return [
    ...Object.keys(large).map((name) => beside(name)(`The web app ${name}: CPU`, 'cpuMs', 'ms', IN_STEP)),
    worst('In any of those: the longest task', 'longestMs', 'ms', { most: 100 }),
    worst('The same: the longest task of a key in the composer', 'keyMs', 'ms', { most: 16 }),
    worst('The same: elements in the page', 'elements', 'count', { times: 1.5 }),
    worst('The same: JavaScript heap', 'heapBytes', 'memory', IN_STEP),
  ];
}
