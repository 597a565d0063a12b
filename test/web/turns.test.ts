import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { backgroundShell, fail, gate, reply, say, shell, subagent, think, use } from '../../src/scripted/steps.ts';
import { eventually, expectAccessible, gone, openThread, sees } from './browser.ts';

const WAIT_FOR_GO = 'until [ -e go ]; do sleep 0.1; done';
const config = { agents: { claude: { args: ['--allowedTools', 'Bash'] } } };
const saidIn = (turn) =>
  turn.items.flatMap(({ kind, text }) => (kind === 'user' || kind === 'text' ? text.trim() : []));

test('a continuation streams live, says what woke it, and can be queued behind and steered', async () => {
  const held = gate();
  const { host, page, send, timeline, tasks, queue, status, button, region, fetchThread } = await openThread(
    {
      start: [
        use(
          backgroundShell(
            `echo compiling; printf 'on http://localhost:\\033[1m5173\\033[0m/.\\n'; ${WAIT_FOR_GO}`,
            'Build it',
          ),
        ),
        say('Started the build.'),
      ],
      wake: [reply(say('The build is ', held, 'green.'), use(shell('ls')))],
      steer: [say('Taken into account.')],
      later: [say('Now the queued one.')],
    },
    { config },
  );
  await send('##start');
  await status('Background');
  await tasks.getByRole('button', { name: 'Build it', exact: true }).click();
  await sees(region('Task'), /^compiling/);
  const link = region('Task').getByRole('link', { name: 'http://localhost:5173/', exact: true });
  expect(await link.getAttribute('href')).toBe('http://localhost:5173/');
  await expectAccessible(page);
  await button('Close').click();

  fs.writeFileSync(path.join(host.cwd, 'go'), '');
  await sees(timeline, 'The build is');
  await status('Running');
  await timeline.getByRole('heading', { name: /Continued by itself.*finished/ }).waitFor();
  await tasks.getByRole('img', { name: 'Chart of 2 turns, 1 begun by the agent, and 1 task' }).waitFor();
  await eventually(() => tasks.locator('.wake-line').count()).toBe(1);

  await send('##later');
  await sees(queue, '##later');
  await send('##steer', 'ControlOrMeta+Enter');
  await sees(queue, 'Steering');
  expect(await timeline.innerText()).not.toMatch(/##later|##steer/);
  await expectAccessible(page);

  held.open();
  await sees(timeline, 'Now the queued one.');
  await status('Idle');
  await gone(queue);
  expect(await timeline.innerText()).toMatch(/is green\..*##steer.*Steered.*Taken into account.*##later.*queued one/s);
  const { turns } = await fetchThread();
  expect(turns.map((turn) => [turn.origin, ...saidIn(turn)])).toEqual([
    ['user', '##start', 'Started the build.'],
    ['agent', 'The build is green.', '##steer', 'Taken into account.'],
    ['user', '##later', 'Now the queued one.'],
  ]);
});

test('the newest queued message is in view, a withdrawal can be undone, and the queue waits for an edit', async () => {
  const hold = gate();
  const { host, page, send, timeline, queue, button, choose, fetchThread } = await openThread({
    slow: [say('Halfway ', hold)],
  });
  await send('##slow');
  await sees(timeline, 'Halfway');
  const all = ['##old', ...'abcdefgh'];
  for (const text of all) await send(text);
  const texts = () => queue.locator('ol .waiting-text').allInnerTexts();
  await eventually(texts).toEqual(all);
  const hidden = (list) =>
    Math.round(list.lastChild.getBoundingClientRect().bottom - list.getBoundingClientRect().bottom);
  await eventually(() => queue.locator('ol').evaluate(hidden)).toBeLessThanOrEqual(0);

  const first = queue.getByRole('listitem').first();
  await first.getByRole('button', { name: 'Withdraw' }).click();
  await eventually(texts).toEqual(all.slice(1));
  await button('Undo').click();
  await eventually(texts).toEqual(all);

  await first.getByRole('button', { name: 'Edit or move' }).click();
  await choose('Edit');
  await sees(queue, 'Being edited');
  hold.open();
  await eventually(async () => (await fetchThread()).turns[0].status).toBe('completed');
  await page.getByRole('textbox', { name: 'Text' }).fill('##edited');
  await page.keyboard.press('Control+Enter');
  await gone(queue);
  expect([host.model.count('old'), host.model.count('edited')]).toEqual([0, 1]);
});

test('Stop holds the queue, which can be edited, reordered and withdrawn from until Resume', async () => {
  const { host, page, send, timeline, queue, status, button, choose, fetchThread } = await openThread({
    slow: [say('Halfway ', gate())],
  });
  await send('##slow');
  await sees(timeline, 'Halfway');
  for (const text of ['##one', '##two', '##three', '##four']) await send(text);
  const texts = () => queue.locator('ol .waiting-text').allInnerTexts();
  await eventually(texts).toEqual(['##one', '##two', '##three', '##four']);
  await button('Stop').click();
  await sees(timeline, 'Stopped');
  await sees(queue, '4 messages paused');
  await sees(queue, (await fetchThread()).queue[0].heldReason);
  await status('Paused');

  const entry = (text) => queue.getByRole('listitem').filter({ hasText: text });
  await entry('##two').getByRole('button', { name: 'Withdraw' }).click();
  await gone(entry('##two'));
  await entry('##three').getByRole('button', { name: 'Edit or move' }).click();
  await choose('Move up');
  await eventually(texts).toEqual(['##three', '##one', '##four']);
  await entry('##four').dragTo(entry('##three'));
  await entry('##one').getByRole('button', { name: 'Edit or move' }).click();
  await choose('Edit');
  await page.getByRole('textbox', { name: 'Text' }).fill('##edited');
  await page.keyboard.press('Enter');
  await eventually(texts).toEqual(['##four', '##three', '##edited']);
  expect(host.model.count('three')).toBe(0);

  await button('Resume queue').click();
  await sees(timeline, 'edited-0');
  const { turns } = await fetchThread();
  expect(turns.map((turn) => saidIn(turn)[0])).toEqual(['##slow', '##four', '##three', '##edited']);
});

test("a subagent's approval shows while the root agent is idle, names who asks, and is answered by keyboard", async () => {
  const held = gate();
  const { host, page, send, timeline, request, tasks, region, status, fetchThread } = await openThread({
    start: [use(subagent('child')), say('Delegated.')],
    child: [{ before: held, ...use(shell('touch made.txt')) }, say('Made the file.')],
  });
  await send('##start');
  await sees(timeline, 'Delegated.');
  await status('Background');
  held.open();
  await request.getByRole('heading', { name: 'Subagent child agent asks for permission' }).waitFor();
  await sees(request, 'touch made.txt');
  await request.getByRole('button', { name: 'Allow once', exact: true }).waitFor();
  await eventually(() => page.title()).toMatch(/^\(1\) /);
  expect((await fetchThread()).turns.map(({ status }) => status)).toEqual(['completed']);
  await expectAccessible(page);

  await page.keyboard.press('ControlOrMeta+Shift+Enter');
  await sees(timeline, 'wake-0');
  expect(fs.existsSync(path.join(host.cwd, 'made.txt'))).toBe(true);
  await eventually(() => page.title()).not.toMatch(/^\(/);
  await status('Idle');
  await tasks.getByRole('button', { name: '1 task ended' }).click();
  await tasks.getByRole('button', { name: 'child agent' }).click();
  await sees(region('Transcript'), 'Made the file.');
});

test('one task can be stopped alone, and Stop everything ends the rest', async () => {
  const { send, tasks, button, status, fetchThread } = await openThread(
    { start: [use(backgroundShell(WAIT_FOR_GO, 'First'), backgroundShell(WAIT_FOR_GO, 'Second'))] },
    { config },
  );
  await send('##start');
  await sees(tasks, '2 tasks running');
  await status('Background');
  await button('Stop First').click();
  await sees(tasks, '1 task running');
  await button('Stop everything').click();
  await status('Idle');
  expect((await fetchThread()).tasks.map(({ status }) => status)).toEqual(['stopped', 'stopped']);
});

test('reasoning and tool calls fold into one line, and open to their output', async () => {
  const { page, send, timeline, button, status } = await openThread({
    look: [reply(think('Where is it?'), use(shell('cat README.md'), shell('cat absent'))), say('Found it.')],
  });
  await send('##look');
  await sees(timeline, 'Found it.');
  await status('Idle');
  expect(await timeline.innerText()).not.toMatch(/README|Where is it/);
  await button(/^Worked for .* 2 commands 1 failed$/).click();
  await button(/cat README.md/).click();
  await sees(timeline, '# Sample');
  await button(/^Thought for/).click();
  await sees(timeline, 'Where is it?');
  await button(/cat absent Exit 1/).waitFor();
  await expectAccessible(page);
});

test("a running call's output goes on after the rest is loaded, and is whole when it ends", async () => {
  const step = (word) => `until [ -e ${word} ]; do sleep 0.1; done; echo ${word}-$((1+1))`;
  const long = `: ${'x'.repeat(9000)}; : input-end; echo first-$((1+1)); ${step('second')}; ${step('last')}; seq 3000`;
  const plays = { go: [use(shell(long, 'Count')), say('Counted.')] };
  const { host, send, timeline, button } = await openThread(plays, { config });
  await send('##go');
  await button(/^Run /).click();
  await sees(timeline, 'first-2');
  await button('Load the rest').click();
  await sees(timeline, 'input-end');
  fs.writeFileSync(path.join(host.cwd, 'second'), '');
  await sees(timeline, 'second-2');
  fs.writeFileSync(path.join(host.cwd, 'last'), '');
  await sees(timeline, /^first-2\s+second-2\s+last-2\s.*\s3000$/s);
});

test('a failed turn gives its reason and a way on', async () => {
  let refuses = true;
  const { page, send, timeline, button } = await openThread({
    ask: [() => (refuses ? fail(400, 'the prompt is malformed') : say('Better now.'))],
  });
  await send('##ask');
  await sees(timeline, /the prompt is malformed/);
  await expectAccessible(page);
  refuses = false;
  await button('Try again').click();
  await sees(timeline, 'Better now.');
});
