import fs from 'node:fs';
import { expect, test } from 'vitest';
import { gate, say } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { commandItem, seed, textItem } from '../support/seed.ts';
import { write } from '../workspace/repos.ts';
import { elementsIn, eventually, expectAccessible, openThread, PICTURE, sees, signedIn } from './browser.ts';

const fenced = (language: string, code: string) => `\`\`\`${language}\n${code}\n\`\`\`\n\n`;
const PIXEL = 'data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7';

test('code, tables, diagrams and pictures are drawn, and their libraries load only then', async () => {
  const held = gate();
  const rich = `${fenced('ts', 'const answer = 42;')}${fenced('mermaid', 'flowchart LR\n A --> B')}| a | b |\n|-|-|\n| 1 &lt; 2 | [docs][d] |\n\n![dot](${PIXEL})\n\n0. nought\n\n[d]: https://example.invalid/docs`;
  const { page, send, timeline } = await openThread({ rich: [say('Some **bold', held, '** text.\n\n', rich)] });
  const loaded = () =>
    page.evaluate(() =>
      performance
        .getEntriesByType('resource')
        .map(({ name }) => name)
        .join(),
    );
  await send('##rich');
  await eventually(() => timeline.locator('.markdown strong').allInnerTexts()).toEqual(['bold']);
  expect(await loaded()).not.toMatch(/mermaid|highlighter|DiffLines/);
  held.open();
  await timeline.locator('pre span[style*=keyword]', { hasText: 'const' }).waitFor();
  await timeline.getByRole('cell', { name: '1 < 2' }).waitFor();
  expect(await timeline.getByRole('link', { name: 'docs' }).getAttribute('href')).toBe('https://example.invalid/docs');
  expect(await timeline.locator('ol').getAttribute('start')).toBe('0');
  for (const name of [/^Diagram/, 'dot']) {
    await eventually(() => timeline.getByRole('img', { name }).evaluate((image) => image.naturalWidth)).toBeGreaterThan(
      0,
    );
  }
  expect(await loaded()).toMatch(/mermaid/);
  await expectAccessible(page);
});

test('mathematics, footnotes and alerts are drawn, and prices and paths stay as written', async () => {
  const plain = 'Run cp ~/.bashrc backup and PATH=~/bin for $5 or $10, and ~~not~~ more.';
  const rich = [
    'Euler[^1] found $e^{i\\pi} = -1$, and \\(x_1 + x_2\\):\n$$\n\\sum_{n=1}^\\infty \\frac{1}{n^2}\n- 1\n$$',
    '> [!WARNING]\n> Back up **first**.',
    '$\\nosuchcommand{x}$ and $\\href{https://example.invalid}{x}$',
    '3. three\n7. seven',
    '[^1]: In *1748*.',
  ].join('\n\n');
  const plays = { plain: [say(plain)], rich: [say(rich.match(/.{1,9}/gs))] };
  const { page, send, timeline, status } = await openThread(plays);
  await send('##plain');
  await sees(timeline, plain.replaceAll('~~', ''));
  expect(await timeline.locator('del').allInnerTexts()).toEqual(['not']);
  expect(await page.evaluate(() => JSON.stringify(performance.getEntriesByType('resource')))).not.toMatch(/katex/i);
  await status('Idle');
  await send('##rich');
  await eventually(() => timeline.locator('.footnote').allInnerTexts()).toEqual(['1 In 1748.']);
  await eventually(() => timeline.locator('.katex').count()).toBe(4);
  expect(await timeline.locator('.katex-display').count()).toBe(1);
  await sees(timeline, '$\\nosuchcommand{x}$');
  expect(await timeline.locator('a').count()).toBe(0);
  expect(await timeline.getByRole('note').innerText()).toMatch(/^Warning\s+Back up first\.$/);
  expect(await timeline.getByTitle('In *1748*.').innerText()).toBe('1');
  expect(await timeline.getByText('seven').getAttribute('value')).toBe('7');
  await expectAccessible(page);
});

test("a picture in the thread's folder is shown, and nothing else on the disk is", async () => {
  let reply = '';
  const { host, page, send, timeline, button, threadId } = await openThread({ show: [() => say(reply)] });
  write(host.cwd, { 'shots/home page.png': PICTURE, 'logo.svg': '<svg/>', 'large.png': Buffer.alloc(21 * 2 ** 20) });
  write(host.home, { 'outside.png': PICTURE, 'project-2/beside.png': PICTURE });
  fs.symlinkSync(`${host.home}/outside.png`, `${host.cwd}/link.png`);
  fs.mkdirSync(`${host.cwd}/folder.png`);
  const shown = ['shots/home%20page.png', '<./shots/home page.png>', `file://${host.cwd}/shots/home%20page.png`];
  const refused = ['../outside.png', `${host.home}/project-2/beside.png`, 'link.png', 'folder.png', 'absent.png'];
  const others = [...refused, 'logo.svg', 'large.png', `${host.model.url}/remote.png`];
  reply = [...shown, ...others].map((href, at) => `![picture ${at}](${href})`).join(' ');
  await send('##show');
  const widths = () => timeline.locator('img').evaluateAll((images) => images.map(({ naturalWidth }) => naturalWidth));
  await eventually(widths).toEqual([192, 192, 192]);
  await eventually(() => timeline.getByRole('img', { name: 'Image, not loaded' }).count()).toBe(others.length);
  await button('Enlarge picture 0').click();
  await page.getByRole('dialog').getByRole('img', { name: 'picture 0' }).waitFor();
  for (const path of ['README.md', 'logo.svg', 'a\0.png'])
    await expect(host.client.call('getPicture', { threadId, path })).rejects.toMatchObject({ code: 'not_found' });
});

test('hostile Markdown runs nothing, loads nothing, and takes nothing else down', async () => {
  let hostile = '';
  const { host, page, send, timeline } = await openThread({ attack: [() => say(hostile)] });
  const elsewhere = `${host.model.url}/leak`;
  hostile = [
    '<script>window.ran = 1</script>',
    `<img src="${elsewhere}" onerror="window.ran = 1"> <iframe src="${elsewhere}"></iframe>`,
    '<style>main { display: none }</style><form><button>Allow once</button></form>',
    '[one](javascript:window.ran=1) [two](&#106;avascript:window.ran=1) [three](data:text/html,x) [four](/api/shutdown)',
    `![remote](${elsewhere}) ![own](/icon.svg) &lt;svg onload=alert(1)&gt;`,
    fenced(
      'mermaid',
      `flowchart LR\n A["<img src='${elsewhere}' onerror='window.ran=1'>"]\n click A "javascript:window.ran=1"`,
    ),
    fenced('mermaid', 'this is no diagram'),
    'Still here.',
  ].join('\n\n');
  await send('<img src=x onerror="window.ran = 1"> ##attack');
  await sees(timeline, 'Still here.');
  await sees(timeline, 'Could not be drawn');
  await timeline.getByRole('img', { name: /^Diagram/ }).waitFor();
  await sees(timeline, '<script>window.ran = 1</script>');
  expect(await timeline.locator('script, iframe, style, form, img:not([src^="data:"])').count()).toBe(0);
  expect(await timeline.locator('a').evaluateAll((links) => links.map(({ href }) => href))).toEqual([elsewhere]);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();

  hostile = `${'>'.repeat(20_000)} deep\n\n${'*a **b '.repeat(2000)}\n\n${'['.repeat(20_000)}\n\nAnd still here.`;
  await send('##attack');
  await sees(timeline, 'And still here.');
});

test('a reply of a megabyte is clipped, with the rest on request', async () => {
  const lines = Array.from({ length: 25_000 }, (_, at) => `const line${at} = compute(${at}, 'some padding');\n`);
  const chunks = Array.from({ length: 250 }, (_, at) => lines.slice(at * 100, at * 100 + 100).join(''));
  const { send, timeline, button, status } = await openThread({ big: [say('```js\n', chunks, '```\n\nThat is all.')] });
  await send('##big');
  await sees(timeline, 'That is all.');
  await status('Idle');
  const code = timeline.locator('pre');
  expect((await code.textContent()).length).toBeLessThan(40_000);
  await button(/^Show [\d,]+ more lines$/).click();
  await eventually(async () => (await code.textContent()) === lines.join('').trimEnd()).toBe(true);
});

test('long reasoning and plans are drawn only near the screen, and a notice links its address', async () => {
  const host = await startHost({}, { start: false });
  const long = (word) => Array.from({ length: 10_000 }, (_, at) => `${word} **${at}** of a long text.`).join('\n\n');
  const entries = Array.from({ length: 500 }, (_, at) => ({ text: `Step ${at}`, status: 'pending' }));
  const added = (kind, more) => ({ type: 'item.added', item: { id: kind, kind, status: 'completed', ...more } });
  const threadId = seed(host, ({ thread, turn }) => {
    const id = thread('Long');
    turn(id, 'Go', [
      added('plan', { text: long('Aim'), entries }),
      added('reasoning', { text: long('Thought') }),
      added('notice', { level: 'warning', text: 'Sign in at https://example.invalid/in.' }),
    ]);
    return id;
  });
  await host.start();
  const { timeline, button } = await signedIn(host, threadId);
  expect(await timeline.getByRole('link').getAttribute('href')).toBe('https://example.invalid/in');
  await button('Show 400 more steps').waitFor();
  await button(/^Thought for/).click();
  await timeline.locator('.reasoning p', { hasText: 'Thought 0 of' }).waitFor();
  expect(await elementsIn(timeline)).toBeLessThan(5000);
  await eventually(async () => {
    await timeline.evaluate((box) => box.scrollTo(0, box.scrollHeight));
    return timeline.locator('p', { hasText: 'Thought 9999 of' }).count();
  }).toBe(1);
  expect(await elementsIn(timeline)).toBeLessThan(5000);
});

test('an item that cannot be drawn says so, and the rest of the page stays', async () => {
  const host = await startHost({}, { start: false });
  const threadId = seed(host, ({ thread, turn }) => {
    const id = thread('Odd');
    turn(id, 'Go', [textItem('Before.'), commandItem('ls', ''), textItem('After.')]);
    return id;
  });
  await host.start();
  const { page, timeline, message } = await signedIn(host, threadId);
  await timeline.waitFor();
  // The daemon stores no such item, so it is spoiled on its way into the page.
  await page.addInitScript(() => {
    const { parse } = JSON;
    JSON.parse = (text) => parse(text, (key, value) => (key === 'category' ? 'unheard of' : value));
    Response.prototype.json = async function () {
      return JSON.parse(await this.text());
    };
  });
  await page.reload();
  await eventually(() => timeline.innerText()).toMatch(/Before.*This item could not be shown.*After/s);
  expect(await message.isEditable()).toBe(true);
});
