import { expect, test } from 'vitest';
import { gistOf, placementOf } from '../../src/protocol/inbox.ts';
import { endOfReply } from '../../src/protocol/markdown/reply-end.ts';
import { leadsList } from '../../src/thread/status.ts';
import { resting, working } from './driver.ts';

const reasonOf = ({ summary }) => placementOf(summary).reason;
const dismiss = { type: 'update', patch: { dismissed: true } };

test.each([
  ['I found two ways. **Which one do you want?**', 'Which one do you want?'],
  ['Postgres or SQLite?\n\n1. **Postgres**: more to run.\n2. SQLite\n   - one file', 'Postgres or SQLite?'],
  ['Which one?\nA) Keep it\nB) Drop it\n\nI recommend A.', 'Which one?'],
  ['Keep or drop?\n\n- keep\n- drop\n\nLet me know which suits.', 'Keep or drop?'],
  ['Should I push it? It would start a deploy.', 'Should I push it?'],
  ['Shall I run this?\n\n```sh\nrm -r dist\n```', 'Shall I run this?'],
  ['Two things:\n\n1. Is the key rotated?\n2. Who owns the bucket?', 'Who owns the bucket?'],
  ['Should I use `a?.b`? 🙂', 'Should I use a?.b? 🙂'],
  ['Is the site at https://example.com/a?', 'Is the site at https://example.com/a?'],
  ['The plan is ready. Please confirm before I go on.', 'Please confirm before I go on.'],
  ['测试已通过。需要我提交吗？', '需要我提交吗？'],
  ['你想用哪个方案？\n\n方案一：重写\n方案二：修补\n方案三：不改', '你想用哪个方案？'],
  ['改好了。要继续吗', '要继续吗'],
  [`${'Some words. '.repeat(2000)}\n\nMay I go on?`, 'May I go on?'],
  ['It uses `user?.name` and `a ? b : c`', undefined],
  ['The pattern is `colou?`', undefined],
  ['Done:\n\n```sql\nSELECT * FROM t WHERE id = ?\n```', undefined],
  [`Done:\n\n\`\`\`\n${'should you?\n'.repeat(2000)}\`\`\``, undefined],
  ['You can see it at https://example.com/search?q=a', undefined],
  ['Why did it fail? The cache was stale. It is fixed.', undefined],
  ['## What changed?\n\n- The cart\n- Its tests', undefined],
  ['I renamed the button to "Are you sure?"', undefined],
  ['Done. Let me know if you need anything else.', undefined],
  ['为什么失败？因为缓存过期了。已修复。', undefined],
])('the question in reply %#', (reply, question) => {
  expect(endOfReply(reply).question).toBe(question);
});

test('the end of a reply is one short line of plain text', () => {
  const reply = '# Done\n\n- **All** of `a_b` [passes](https://example.com)\n- ~~none~~ fails\n\n> Really.';
  expect(endOfReply(reply).lastReply).toBe('Done All of a_b passes none fails Really.');
  const { lastReply } = endOfReply(`${'An *early* sentence. '.repeat(500)}The last one.`);
  expect(lastReply).toMatch(/^(An early sentence\. ){1,9}The last one\.$/);
  expect(endOfReply('😀'.repeat(5000)).lastReply).toBe('😀'.repeat(100));
});

test('a summary follows the steps and the reply, but neither streamed text nor a subagent', () => {
  const thread = working().runTool('tool');
  expect([reasonOf(thread), gistOf(thread.summary)]).toEqual(['running', 'ls']);
  const { head } = thread.say('reply', 'Shall ').state;
  expect(thread.hear('item.appended', { id: 'reply', text: 'I **push**?' }).state.head).toBe(head);
  thread.startTask('child').say('report', 'Not this.', 'child').endTask('child').end('t1');
  expect(thread.summary).toMatchObject({ lastReply: 'Shall I push?', question: 'Shall I push?', step: undefined });
  expect([reasonOf(thread), leadsList(thread.summary)]).toEqual(['question', true]);
  thread.send('yes').start('t2', 'yes').end('t2');
  expect([reasonOf(thread), leadsList(thread.summary)]).toEqual(['done', false]);
});

test('a dismissed thread is done until something new happens, and a held message cannot be dismissed', () => {
  const thread = working().end('t1', 'failed', { code: 'agent_error', message: 'Overloaded.' });
  thread.do({ type: 'update', patch: { unread: false } });
  expect([reasonOf(thread), gistOf(thread.summary)]).toEqual(['failed', 'Overloaded.']);
  expect(reasonOf(thread.do(dismiss))).toBe('done');
  const stand = (state) => reasonOf(thread.do({ type: 'branchStatus', status: { state } }));
  expect([stand('conflict'), reasonOf(thread.do(dismiss))]).toEqual(['conflict', 'done']);
  expect([stand('ahead'), stand('conflict')]).toEqual(['unmerged', 'conflict']);
  thread.do(dismiss).send('again').start('t2', 'again').send('later').end('t2', 'failed');
  expect(reasonOf(thread.do(dismiss))).toBe('held');
});

test("a conflict's row says what conflicts, in place of the last reply", () => {
  const summary = { ...resting().summary, lastReply: 'Done.', branchStatus: { state: 'conflict', base: 'main' } };
  expect(gistOf(summary)).toBe('It does not merge cleanly into main.');
  const problem = { kind: 'conflict', message: 'It conflicts with main in a.txt.' };
  expect(gistOf({ ...summary, merge: { state: 'failed', endedAt: summary.updatedAt, problem } })).toBe(problem.message);
});

const pullRequest = (fields) => ({ pullRequest: { state: 'open', checks: [], ...fields } });
const changes = { files: 1, added: 1, removed: 0 };
const watching = { status: 'background', agentAtRest: true };

test("a failed pull request's row names the failed checks, in place of the last reply", () => {
  const checks = [
    { name: 'lint', status: 'failed' },
    { name: 'unit', status: 'passed' },
  ];
  expect(gistOf({ ...resting().summary, lastReply: 'Done.', ...pullRequest({ checks }) })).toBe('lint');
});

test.each([
  [{ ...watching, ...pullRequest({ checks: [{ status: 'passed' }] }) }, 'review'],
  [{ ...watching, ...pullRequest({ checks: [{ status: 'passed' }] }), dismissed: ['pull_request'] }, 'waiting'],
  [{ ...watching, ...pullRequest({ checks: [{ status: 'passed' }], review: 'required' }) }, 'waiting'],
  [{ ...watching, ...pullRequest({ checks: [{ status: 'pending' }] }) }, 'waiting'],
  [{ status: 'background', unattended: { pause: {} } }, 'needs_you'],
  [{ status: 'background', question: 'Go on?' }, 'needs_you'],
  [{ check: { state: 'gave_up' } }, 'needs_you'],
  [{ merge: { state: 'failed', endedAt: 2000 } }, 'needs_you'],
  [pullRequest({ checks: [{ status: 'failed' }], problem: 'Offline.' }), 'needs_you'],
  [pullRequest({ checks: [{ status: 'pending' }] }), 'waiting'],
  [pullRequest({ checks: [{ status: 'passed' }] }), 'review'],
  [{ ...pullRequest({ state: 'merged' }), branchStatus: { state: 'ahead', uncommitted: 0 } }, 'done'],
  [{ status: 'running', branchStatus: { state: 'conflict' } }, 'working'],
  [{ status: 'background' }, 'working'],
  [{ status: 'background', agentAtRest: true }, 'waiting'],
  [{ changes, unread: true }, 'review'],
  [{ changes }, 'done'],
])('%j belongs to %s', (fields, group) => {
  expect(placementOf({ ...resting().summary, unread: false, ...fields }).group).toBe(group);
});
