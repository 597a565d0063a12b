import { expect, test, vi } from 'vitest';
import { passOnLimits } from '../../src/daemon/schedules/new-thread.ts';
import { unattendedFeature } from '../../src/daemon/unattended/feature.ts';
import { family } from '../delegation/family.ts';

const usage = { inputTokens: 1, outputTokens: 1, cacheReadTokens: 0, cacheWriteTokens: 0, costUsd: 2 };

test("delegated work counts against its topmost parent's turns, pauses the family and notifies once", async () => {
  const { parent, daemon, alerts } = await family();
  await daemon.calls.setLimits({ threadId: parent.id, maxTurns: 2 });
  const child = (await parent.delegate()).start();
  const grandchild = (await child.delegate()).start();
  parent.end();
  child.end();
  grandchild.end().hear('turn.started', { id: 'own', messageIds: [] });
  expect(parent.view()).toMatchObject({ status: 'background', unattended: { turns: 2, pause: { limits: ['turns'] } } });
  expect([alerts, child.wakes()]).toEqual([[[parent.id, 'paused']], []]);
  await daemon.calls.goOn({ threadId: child.id });
  expect([parent.view().unattended, child.wakes().length]).toEqual([undefined, 1]);
});

test("a child's cost counts for its parent, and further delegated work waits", async () => {
  const { parent, daemon } = await family();
  await daemon.calls.setLimits({ threadId: parent.id, threadUsd: 1 });
  (await parent.delegate()).start().hear('turn.ended', { id: 't1', status: 'completed', usage });
  const second = await parent.delegate();
  expect([second.sent(), second.view().queue[0].hold]).toEqual([[], 'limit']);
  expect(parent.view().unattended.pause).toMatchObject({ limits: ['thread_cost'], childId: second.id });
  expect(await daemon.calls.getLimits({ threadId: second.id })).toMatchObject({ threadId: parent.id, threadUsd: 2 });
  await daemon.calls.goOn({ threadId: parent.id });
  expect(second.sent()).toHaveLength(1);
});

test("a schedule's new thread takes over its limits and the last run's count", async () => {
  const { parent, daemon, engine, cwd } = await family();
  await daemon.calls.setLimits({ threadId: parent.id, maxTurns: 1 });
  parent.end().hear('turn.started', { id: 'own', messageIds: [] }).end('own');
  engine.create({ id: 'next', agent: 'claude', cwd, settings: {} });
  passOnLimits(engine, { threadId: parent.id, lastThreadId: parent.id }, 'next');
  await daemon.calls.sendMessage({ threadId: 'next', text: 'Again' }, undefined, { automatic: true });
  expect(engine.state('next').head.unattended.pause.limits).toEqual(['turns']);
});

test('a pause ends by itself after the reset, if that was chosen', async ({ onTestFinished }) => {
  const { parent, daemon } = await family();
  await daemon.calls.setLimits({ threadId: parent.id, reservePercent: 50, resumeAtReset: true });
  const resetsAt = Date.now() + 3_600_000;
  parent.hear('limits', { limits: [{ name: '5 hours', usedPercent: 60, resetsAt }] }).end();
  parent.act('wake', { wake: { id: 'w', cause: 'Why', text: 'Woken' } });
  const { resumesAt } = parent.view().unattended.pause;
  const now = vi.spyOn(daemon.clock, 'now').mockReturnValue(resumesAt);
  onTestFinished(() => now.mockRestore());
  const restarted = unattendedFeature(daemon);
  restarted.start();
  onTestFinished(restarted.stop);
  await expect.poll(() => parent.sent().at(-1).text).toContain('Woken');
});
