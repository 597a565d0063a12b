// Claude's own schedules, of which ACP says nothing.
import { expect, test } from 'vitest';
import { Schedules } from '../../src/agents/acp/schedules.ts';
import { say, tool, use } from '../../src/scripted/steps.ts';
import { begin, claudeAcp } from './rigs.ts';

test('a schedule is a task until Claude deletes it, which keeps its process', async () => {
  const cron = `0 0 1 ${((new Date().getMonth() + 6) % 12) + 1} *`;
  const create = (recurring: boolean) => use(tool('CronCreate', { cron, prompt: '##never', recurring }));
  let id: string;
  const { thread } = await begin(claudeAcp(1), {
    go: [
      create(false),
      ({ results }) => {
        [id] = results[0].text.match(/\b[0-9a-f]{8}\b/);
        return create(true);
      },
      say('set'),
    ],
    drop: [() => use(tool('CronDelete', { id })), say('dropped')],
  });
  await thread.send('##go');
  await thread.ended(1);
  const view = await thread.until(({ tasks }) => tasks.length === 2);
  expect([view.status, ...view.tasks.map(({ kind }) => kind)]).toEqual(['background', 'schedule', 'schedule']);
  await thread.call('stopTask', { taskId: view.tasks[1].id });
  await thread.send('##drop');
  const { tasks, turns } = await thread.until(({ tasks }) => tasks[0].status !== 'running');
  expect(tasks.map(({ status }) => status)).toEqual(['stopped', 'running']);
  expect(JSON.stringify(turns)).toContain('cannot be stopped alone');
});

test('a wake-up replaces the last one, and ends at its time', () => {
  let [now, ids] = [0, 0];
  const ended = [];
  const tasks = { start() {}, end: (id, { status }) => ended.push([id, status]) };
  const schedules = new Schedules({ now: () => now, newId: () => `t${++ids}` }, tasks);
  for (const scheduledFor of [100, 200])
    schedules.take({ _meta: { claudeCode: { toolName: 'ScheduleWakeup', toolResponse: { scheduledFor } } } }, 'item');
  now = 150;
  schedules.tick();
  expect([ended, schedules.nextEnd]).toEqual([[['t1', 'stopped']], 200]);
  now = 200;
  schedules.tick();
  expect([ended[1], schedules.nextEnd]).toEqual([['t2', 'completed'], Infinity]);
});
