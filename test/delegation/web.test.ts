import path from 'node:path';
import { test } from 'vitest';
import { say, use } from '../../src/scripted/steps.ts';
import { writeFile } from '../acp/rigs.ts';
import { escalated } from '../support/codex.ts';
import { expectAccessible, sees, signedIn } from '../web/browser.ts';
import { begin, claudeCalls } from './rig.ts';

test("the task leads to the child's approval, and the child back to the report", async () => {
  const host = await begin({
    go: [claudeCalls('start_thread', { agent: 'codex', prompt: '##review', title: 'Review' }), say('handed over')],
    review: [use(escalated('touch made')), say('Found **two faults**.')],
  });
  writeFile(path.join(host.cwd, '.claude/settings.local.json'), { permissions: { allow: ['Bash(npm test:*)'] } });
  await host.cli(['trust']);
  const parent = await host.thread({ mode: 'default' });
  const { page, send, tasks, button, timeline } = await signedIn(host, parent.id);
  await send('##go');
  await page.getByRole('heading', { name: 'Delegate to Codex: Review' }).waitFor();
  await button('Allow once').click();
  await sees(tasks, 'Needs you');
  await timeline.getByRole('button', { name: 'Delegate to Codex: Review Needs you' }).click();
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Open the thread to answer' }).click();
  await sees(page, 'read files outside its folder');
  await button('Allow once').click();
  await sees(page, 'touch made');
  await button('Allow once').click();
  await page.getByRole('link', { name: 'Delegated', exact: true }).click();
  await sees(timeline, '"Review" finished');
  await parent.idle();
  await button('Turns and tasks').click();
  await page.getByRole('button', { name: 'Review', exact: true }).last().click();
  await sees(page, 'two faults');
});
