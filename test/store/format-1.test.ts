// Data that commit 2b35e28 wrote, opened by this build.
import { expect, test } from 'vitest';
import { endOfReply } from '../../src/protocol/markdown/reply-end.ts';
import { codexEnvironment } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { outline } from '../support/thread.ts';
import { inRepository, write } from '../workspace/repos.ts';
import { answersOf, HOOKS } from './formats/answers.ts';
import { loadFormat1, recorded } from './formats/load-1.ts';

async function upgraded() {
  const host = await startHost({}, { ...inRepository({}, { setUp: codexEnvironment }), start: false });
  write(host.cwd, HOOKS);
  loadFormat1(host);
  await host.start();
  return { host, follow: (title: string) => host.follow(recorded.answers.threads[title].summary.id) };
}

test('everything reads as it did, and each held message has the kind of its hold', async () => {
  const { host } = await upgraded();
  const answers = JSON.parse(JSON.stringify(await answersOf(host.client)).replaceAll(host.home, recorded.home));
  const expected = structuredClone(recorded.answers);
  // Resume cannot run these, so they are not counted.
  for (const title of ['denied', 'unanswered', 'asking'])
    for (const part of ['summary', 'thread']) expected.threads[title][part].heldMessages = 0;
  expect(answers).toMatchObject(expected);
  for (const { summary, thread } of Object.values(answers.threads)) {
    const reply = thread.turns.flatMap(({ items }) => items).findLast(({ kind }) => kind === 'text');
    expect(summary.lastReply, thread.title).toBe(reply && endOfReply(reply.text).lastReply);
  }
  const holds = Object.values(answers.threads).flatMap(({ thread }) =>
    thread.queue.map(({ hold }) => [thread.title, hold]),
  );
  expect(Object.fromEntries(holds)).toEqual({
    stopped: 'stopped',
    setup: 'setup',
    denied: 'denied',
    unanswered: 'denied',
    asking: 'consent',
  });
});

test('a held message runs on Resume, one that was not allowed never does, and a trusted folder stays so until it changes', async () => {
  const { host, follow } = await upgraded();
  for (const title of ['denied', 'unanswered', 'asking']) {
    const child = await follow(title);
    await child.call('resumeQueue');
    expect(child.view.queue, title).toMatchObject([{ state: 'held' }]);
  }
  const [stopped, asking] = [await follow('stopped'), await follow('asking')];
  await stopped.call('resumeQueue');
  expect(outline(await stopped.ended(2))[1]).toEqual(['user', 'completed', '##held', 'held-0']);
  expect(host.model.count('forbidden')).toBe(0);
  await asking.call('answerRequest', { requestId: asking.view.requests[0].id, decision: 'allow' });
  expect((await asking.ended(1)).turns[0].status).toBe('completed');

  const trust = () => host.client.call('getTrust', { cwd: host.cwd });
  expect(await trust()).toMatchObject({ trusted: true, findings: [expect.anything()] });
  write(host.cwd, { '.claude/settings.json': HOOKS['.claude/settings.json'].replace('true', 'false') });
  expect(await trust()).toMatchObject({ trusted: false });
});
