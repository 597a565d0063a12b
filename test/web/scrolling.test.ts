import { expect, onTestFinished, test, vi } from 'vitest';
import { gate, say } from '../../src/scripted/steps.ts';
import { createStick } from '../../src/web/timeline/useStickToEnd.ts';
import { startHost } from '../support/host.ts';
import { commandItem, seed, textItem } from '../support/seed.ts';
import { elementsIn, eventually, openThread, sees, signedIn } from './browser.ts';

const paragraphs = (label, count) => Array.from({ length: count }, (_, at) => `${label} ${at}.\n\n`);
const fromEnd = (timeline) => timeline.evaluate((box) => box.scrollHeight - box.clientHeight - box.scrollTop);
const topOf = (locator) => locator.evaluate((element) => Math.round(element.getBoundingClientRect().top));
const frames = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

test('the timeline follows a reply only while the reader is at its end', async () => {
  const [second, third] = [gate(), gate()];
  const { page, send, timeline, button } = await openThread({
    long: [say(paragraphs('First', 60), second, paragraphs('Second', 60), third, paragraphs('Third', 60))],
  });
  await send('##long');
  await sees(timeline, 'First 59.');
  await eventually(() => fromEnd(timeline)).toBeLessThan(2);

  await timeline.evaluate((box) => box.scrollBy(0, -400));
  await button('Go to the latest').waitFor();
  const reading = timeline.getByText('First 40.');
  const place = await topOf(reading);
  second.open();
  await sees(timeline, 'Second 59.');
  await frames(page);
  expect(await topOf(reading)).toBe(place);

  await button('Go to the latest').click();
  third.open();
  await sees(timeline, 'Third 59.');
  await eventually(() => fromEnd(timeline)).toBeLessThan(2);
});

test('a reply that grows does not cancel a scroll that has begun but not yet moved the list', () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const box = { scrollTop: 900, scrollHeight: 1000, clientHeight: 100 };
  const stick = createStick({ current: box }, () => {});
  const growWhileScrolling = () => {
    stick.keep();
    stick.pause();
    box.scrollHeight += 500;
    stick.keep();
  };
  growWhileScrolling();
  expect(box.scrollTop).toBe(900);
  // It moved something else, such as a command's output.
  vi.runAllTimers();
  expect(box.scrollTop).toBe(1500);

  box.scrollTop = 1400;
  growWhileScrolling();
  box.scrollTop = 1300;
  vi.runAllTimers();
  expect(box.scrollTop).toBe(1300);
});

test('no blank is left below the last row where the browser stays past an end that has moved up', () => {
  const box = { scrollTop: 900, scrollHeight: 1000, clientHeight: 100 };
  const stick = createStick({ current: box }, () => {});
  stick.keep();
  box.clientHeight = 400;
  stick.keep();
  expect(box.scrollTop).toBe(600);
});

test('older turns load on the way up, and what is being read never jumps', async () => {
  const host = await startHost({}, { start: false });
  const threadId = seed(host, ({ thread, turn }) => {
    const id = thread('Long');
    for (let at = 0; at < 45; at++)
      turn(id, `Question ${at}`, [textItem(paragraphs(`Answer ${at}`, 1 + ((at * 7) % 9)).join(''))]);
    return id;
  });
  await host.start();
  const { page, timeline } = await signedIn(host, threadId);
  await timeline.waitFor();
  // Pages are held back, to arrive at the worst moment: between a scroll and its event.
  await page.addInitScript(() => {
    globalThis.held = [];
    globalThis.WebSocket = class extends WebSocket {
      set onmessage(take) {
        super.onmessage = (event) =>
          JSON.parse(event.data).type === 'turns' ? globalThis.held.push(() => take(event)) : take(event);
      }
    };
  });
  await page.reload();
  await sees(timeline, 'Question 44');
  await eventually(() => fromEnd(timeline)).toBeLessThan(2);

  const { jumps, mostRows } = await timeline.evaluate(async (box) => {
    const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const seen = { jumps: [], mostRows: 0 };
    for (let steps = 0; !box.textContent.includes('Question 0') && steps < 500; steps++) {
      const rows = [...box.querySelectorAll('.row')];
      const row = rows.find((each) => each.getBoundingClientRect().top > box.getBoundingClientRect().top);
      const by = Math.min(250, box.scrollTop);
      const expected = row.getBoundingClientRect().top + by;
      box.scrollBy(0, -by);
      for (const deliver of globalThis.held.splice(0)) deliver();
      for (const _ of [1, 2, 3]) {
        await frame();
        const off = row.getBoundingClientRect().top - expected;
        if (Math.abs(off) > 2) seen.jumps.push(`${row.textContent}: ${off}`);
      }
      seen.mostRows = Math.max(seen.mostRows, rows.length);
    }
    return seen;
  });
  expect(jumps).toEqual([]);
  expect(mostRows).toBeLessThan(40);
  await sees(timeline, 'Question 0');
});

test('a turn of thousands of tool calls opens in place, pages on request, and long output is loaded whole', async () => {
  const host = await startHost({}, { start: false });
  const threadId = seed(host, ({ thread, turn }) => {
    const id = thread('Busy');
    const calls = Array.from({ length: 3000 }, (_, at) =>
      commandItem(`step ${at}`, at === 2801 ? `${'x\n'.repeat(9000)}middle\n${'y\n'.repeat(9000)}` : 'ok'),
    );
    turn(id, 'Go', [...calls, textItem('Done.')]);
    return id;
  });
  await host.start();
  const { page, timeline, button } = await signedIn(host, threadId);
  const fold = button(/^Worked for .* 199 commands/);
  const place = await topOf(fold);
  await fold.click();
  await button('Run step 2801').click();
  await frames(page);
  expect(await topOf(fold)).toBe(place);
  expect(await timeline.locator('.row').count()).toBeLessThan(50);

  await button('Load the rest').click();
  await button(/^Show 17,\d+ more lines$/).click();
  await eventually(async () => (await timeline.textContent()).includes('middle')).toBe(true);
  await button('Load earlier steps').click();
  await button(/^Worked for .* 399 commands/).waitFor();
  await button('Run step 2601').waitFor();
  await button('Load earlier steps').click();
  await button(/^Worked for .* 799 commands/).waitFor();
});

test('of 500 tasks and an edit of 500 files, only those near the screen are drawn, and a search finds the others', async () => {
  const host = await startHost({}, { start: false });
  const numbers = Array.from({ length: 500 }, (_, at) => at);
  const threadId = seed(host, ({ thread, turn }) => {
    const id = thread('Busy');
    const tasks = numbers.flatMap((at) => [
      { type: 'task.started', task: { id: `task ${at}`, kind: 'subagent', title: `Part ${at}` } },
      { type: 'task.ended', id: `task ${at}`, status: 'completed' },
    ]);
    const patchOf = (at) => `@@ -0,0 +1 @@\n+${at === 400 ? 'heron' : 'bird'}\n`;
    const diffs = numbers.map((at) => ({ path: `${at}.txt`, change: 'add', patch: patchOf(at), added: 1, removed: 0 }));
    const { item } = commandItem('Many files', '');
    turn(id, 'Go', [...tasks, { type: 'item.added', item: { ...item, category: 'edit', diffs } }]);
    return id;
  });
  await host.start();
  const { page, timeline, button, region } = await signedIn(host, threadId);
  await button('Turns and tasks').click();
  const pane = region('Turns and tasks');
  await sees(pane, 'Part 0');
  await pane.locator('.task-tree').evaluate((box) => box.scrollTo(0, box.scrollHeight));
  await sees(pane, 'Part 499');
  await eventually(() => pane.locator('li').count()).toBeLessThan(100);
  const [row, lane] = await Promise.all(['li', '.task-bar'].map((part) => pane.locator(part).last().boundingBox()));
  expect(Math.floor((lane.y - row.y) / row.height)).toBe(0);
  await button('Close').click();

  await page.keyboard.press('ControlOrMeta+f');
  await page.getByRole('combobox', { name: 'Search' }).fill('heron');
  await page.getByRole('option').click();
  await timeline.locator('ins', { hasText: 'heron' }).waitFor();
  await eventually(() => timeline.locator('ins').count()).toBeLessThan(80);
  expect(await elementsIn(timeline)).toBeLessThan(2500);
});
