import { createHash, randomUUID } from 'node:crypto';
import path from 'node:path';
import { expect, test } from 'vitest';
import { consentKey } from '../../src/daemon/delegation/consent.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { writeFile } from '../acp/rigs.ts';
import { writeFiles } from '../support/agent-checks.ts';
import { commitAll, git } from '../workspace/repos.ts';
import { family } from './family.ts';

const json = JSON.stringify;
const claude = (permissions, more = {}) => ({ '.claude/settings.json': json({ permissions, ...more }) });
const opencode = (config) => ({ '.config/opencode/opencode.json': json(config) });
const DENY = claude({ deny: ['Read(.env)'] });
const ONLY_READS = /^Codex may do this, but Claude may not: read files outside its folder without asking$/;
const CODEX_ALLOWS = { '.codex/rules/default.rules': 'prefix_rule(pattern=["git", "push"], decision="allow")\n' };

test.each([
  ['claude default', 'claude', claude({ deny: ['Read(.env)'], allow: ['Bash(rm:*)'] }), undefined],
  ['claude default', 'codex', claude({ allow: ['Bash(rm:*)'] }), ONLY_READS],
  ['claude default', 'codex', claude({}, { sandbox: { enabled: false, autoAllowBashIfSandboxed: false } }), ONLY_READS],
  ['codex auto', 'codex', {}, undefined],
  [
    'claude default',
    'codex',
    claude({}, { sandbox: { enabled: true } }),
    /^Claude may not do this, but Codex could: sandbox/,
  ],
  ['opencode build', 'pi', opencode({ agent: { docs: { permission: { bash: 'deny' } } } }), undefined],
  ['claude bypassPermissions', 'codex', CODEX_ALLOWS, undefined],
  ['codex auto', 'claude', claude({ deny: ['Edit'], allow: ['mcp__afterturn_threads'] }), undefined],
  ['claude default', 'pi', DENY, /^Claude may not do this, but Pi could: permissions.deny: Read\(.env\)$/],
  [
    'claude default',
    'codex',
    CODEX_ALLOWS,
    /^Codex may do this, but Claude may not: .*\["git", "push"\]\n.*outside its folder/,
  ],
  ['claude auto', 'pi', claude({}, { hooks: { PreToolUse: [{ secret: 'heron' }] } }), /PreToolUse \(#\w{8}\)$/],
  ['claude default', 'codex', { '.claude/settings.json': '{' }, /could not be read/],
  ['claude auto', 'codex', { '.codex/config.toml': 'sandbox_workspace_write.network_access = true' }, /network/],
  ['claude default', 'gemini', { '.gemini/settings.json': json({ tools: { allowed: ['x'] } }) }, /allowed: x/],
  ['codex auto', 'claude', claude({ allow: ['Bash(curl:*)'] }), /^Claude may do this, but Codex may not: .*curl/],
  [
    'codex auto',
    'pi',
    { '.codex/rules/a.rules': 'prefix_rule(\n["rm"], decision="forbidden")' },
    /^Codex may not do this.*a.rules/,
  ],
  ['gemini yolo', 'pi', { '.gemini/policies/mine.toml': '[[rule]]' }, /^Gemini CLI may not do this.*mine.toml/],
  ['pi ask', 'codex', { '.pi/agent/extensions/gate.ts': '' }, /^Pi may not do this.*gate.ts/],
  ['opencode build', 'pi', opencode({ permission: 'allow' }), undefined],
  ['opencode build', 'pi', opencode({ permission: { bash: 'ask' } }), /bash/],
  ['claude auto', 'cursor', {}, /rank screened\) may not: whatever the mode that it starts in allows$/],
  ['claude bypassPermissions', 'cursor', {}, undefined],
  ['claude default', 'opencode', { '.config/opencode/tools/deploy.ts': '' }, /^OpenCode may do this.*deploy.ts$/],
  ['cursor agent', 'codex', {}, /^Cursor may not do this.*cannot read/],
])('%s to %s, with %j, asks about %s', async (sender, agent, files, expected) => {
  const [parentAgent, mode] = sender.split(' ');
  const { parent, home } = await family({ mode }, parentAgent);
  writeFiles(home, files);
  const child = await parent.delegate({ agent });
  expect(child.view().requests.map(({ input }) => input)).toEqual(expected ? [expect.stringMatching(expected)] : []);
  expect(child.sent()).toHaveLength(expected ? 0 : 1);
});

const NO_SHELL = { permission: { bash: 'deny' } };
test.each([
  ['build', opencode({ agent: { build: NO_SHELL } }), 1],
  ['plan', opencode(NO_SHELL), 1],
  ['plan', opencode({ agent: { build: NO_SHELL } }), 0],
  ['plan', { '.config/opencode/agents/build.md': '---\npermission:\n  bash: deny\n---' }, 0],
  ['free', opencode({ ...NO_SHELL, agent: { free: { permission: { bash: 'allow' } } } }), 0],
  ['free', { ...opencode(NO_SHELL), '.config/opencode/agents/free.md': '---\npermission: allow\n---' }, 0],
])("OpenCode's child in the mode %s, with %j, gets %i messages unasked", async (mode, files, count) => {
  const { parent, home } = await family({ mode: 'build' }, 'opencode');
  writeFiles(home, files);
  expect((await parent.delegate({ agent: 'opencode', mode })).sent()).toHaveLength(count);
});

async function asking(settings = undefined) {
  const all = await family(settings);
  writeFiles(all.home, DENY);
  return { ...all, child: await all.parent.delegate({ agent: 'pi' }) };
}

test('consent covers one child until the rules differ further, and a child that they do not bind asks first', async () => {
  const { parent, child, home, alerts } = await asking({ mode: 'bypassPermissions' });
  expect([parent.view().tasks[0].waits, child.view().settings.mode]).toEqual([true, 'ask']);
  expect(alerts).toEqual([[child.id, 'request']]);
  const more = () => parent.call('send_message', { threadId: child.id, text: 'More' });
  await expect(more()).rejects.toThrow(/yet to allow/);
  await child.answer('allow');
  child.finish();
  await more();
  child.start('t2').end('t2');
  writeFiles(home, claude({ deny: ['Read(.env)', 'Bash(rm:*)'] }));
  await more();
  expect([child.sent().length, child.status()]).toEqual([2, 'waiting']);
  expect((await parent.delegate({ agent: 'pi' })).status()).toBe('waiting');
});

test('a consent that version 0.2.0 stored still counts', async () => {
  const { parent, home, cwd, daemon } = await family({ mode: 'auto' });
  writeFiles(home, DENY);
  const accepted = [
    'Binds Claude, not Cursor: permissions.deny: Read(.env)',
    'Frees Cursor, not Claude: any rule of the set-up "cursor", which Afterturn cannot read',
    'Frees Cursor, not Claude (rank screened): whatever the mode that it starts in allows',
  ].map((line) => createHash('sha256').update(line).digest('base64url').slice(0, 22));
  expect((await parent.delegate({ agent: 'cursor' })).view().requests).toHaveLength(1);
  daemon.store.setMeta(consentKey(daemon.store, cwd), accepted);
  expect((await parent.delegate({ agent: 'cursor' })).view().requests).toEqual([]);
});

test('"always" covers just the rules that it showed, until the folder\'s trust is revoked', async () => {
  const { parent, child, home, cwd, daemon } = await asking();
  const asked = async (agent) => (await parent.delegate({ agent })).view().requests[0]?.input;
  await child.answer('allow_always');
  expect([child.sent().length, await asked('pi')]).toEqual([1, undefined]);
  expect(await asked('codex')).toContain('.env');
  writeFiles(home, claude({ deny: ['Read(.env)', 'Bash(rm:*)'] }));
  expect(await asked('pi')).toBe('Claude may not do this, but Pi could: permissions.deny: Bash(rm:*)');
  daemon.calls.setTrust({ cwd, trusted: false });
  expect(await asked('pi')).toContain('.env');
});

test.each([
  ['acceptEdits', undefined],
  ['bypassPermissions', 'Claude may not do this, but its child could: permissions.deny: Read(./.env)'],
])(
  'a rule on a path in the folder matters for a child in a worktree only if it can leave that: %s',
  async (mode, expected) => {
    const { parent, home, cwd } = await family({ mode });
    writeFiles(home, claude({ deny: ['Read(./.env)', 'Read(~/.ssh/**)', 'Bash(rm:*)'] }));
    git(cwd, 'init');
    commitAll(cwd, { 'a.txt': '' });
    expect((await parent.delegate({ worktree: true })).view().requests[0]?.input).toBe(expected);
  },
);

test('a start that comes twice at once asks once', async () => {
  const { parent, home } = await family();
  writeFiles(home, DENY);
  const id = randomUUID();
  const [child] = await Promise.all([1, 2].map(() => parent.delegate({ agent: 'pi' }, id)));
  expect(child.view().requests).toHaveLength(1);
});

test('a denial wakes the parent with the reason, and asking again asks the user again', async () => {
  const { parent, child } = await asking();
  parent.end();
  await child.answer('deny', 'Do it yourself');
  expect(parent.wakes()).toMatchObject([{ text: expect.stringMatching(/did not allow.*Do it yourself/) }]);
  await parent.call('send_message', { threadId: child.id, text: 'Please' });
  expect([child.sent(), child.status()]).toEqual([[], 'waiting']);
});

test.each([
  ['unanswered', () => {}],
  ['denied', (child) => child.answer('deny')],
  ['stopped', (child) => child.act('stopEverything')],
  ['left open by a process that ended', (child) => [child.act('warm'), child.hear('exited')]],
])('nothing but Allow runs work whose question is %s', async (_, leave) => {
  const { child } = await asking();
  const { id } = child;
  await leave(child);
  const ways = [
    ['resumeQueue'],
    ['sendNow', { id, whenBusy: 'steer' }],
    ['updateMessage', { id, text: 'Other words' }],
    ['withdrawMessage', { id }],
    ['restoreMessage', { id }],
    ['resumeQueue'],
  ];
  for (const [type, input] of ways) {
    try {
      child.act(type, input);
    } catch (error) {
      expect(['forbidden', 'already_closed']).toContain(error.code);
    }
    expect([child.sent(), child.view().heldMessages]).toEqual([[], 0]);
  }
});

test('the question outlives a process of the child, and a denied message holds no later one', async () => {
  const { child } = await asking();
  child.act('warm');
  child.hear('exited');
  await child.answer('deny');
  for (const id of ['a', 'b']) child.act('send', { message: { id, text: id, attachments: [], whenBusy: 'queue' } });
  expect(child.view().queue.map(({ state, hold }) => hold ?? state)).toEqual(['sent', 'denied', 'queued']);
});

test('the question goes when its message is stopped or withdrawn', async () => {
  const { parent, child } = await asking();
  const second = await parent.delegate({ agent: 'pi' });
  expect(await parent.call('stop_thread', { threadId: child.id })).toMatchObject({ status: 'stopped' });
  expect(await parent.call('wait_for_thread', { threadId: child.id })).toMatchObject({ status: 'stopped' });
  second.act('withdrawMessage', { id: second.id });
  expect([child, second].map((thread) => thread.status())).toEqual(['idle', 'idle']);
});

test('children that wait for consent count as at work, and start in no folder that has gained hooks', async () => {
  const { parent, child, cwd } = await asking();
  for (let count = 1; count < LIMITS.childrenAtWork; count++) await parent.delegate({ agent: 'pi' });
  await expect(parent.delegate({ agent: 'pi' })).rejects.toThrow(/at work already/);
  writeFile(path.join(cwd, '.pi/mcp.json'), {});
  await expect(child.answer('allow')).rejects.toThrow(/afterturn trust/);
});
