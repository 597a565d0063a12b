// Which folders need the user's trust.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { claude } from '../../src/agents/claude/adapter.ts';
import { projectOf } from '../../src/agents/claude/folder.ts';
import { rememberOwnRules } from '../../src/agents/claude/own-rules.ts';
import { scratchFolder } from '../support/scratch.ts';
import { begin, write } from './rig.ts';

const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch hook-ran' }] }] };
const skill = (header: string) => `---\nname: x\n${header}\n---\nDo it.`;

function homeWith(files: Record<string, unknown>) {
  const home = scratchFolder();
  for (const folder of ['repo/.git', 'repo/app', 'loose/app'])
    fs.mkdirSync(path.join(home, folder), { recursive: true });
  for (const [name, content] of Object.entries(files)) write(home, name, content);
  const inspect = (cwd: string) =>
    claude
      .inspectFolder(path.join(home, cwd), { env: { HOME: home } }, path.join(home, 'state'))
      .map((finding) => `${path.relative(home, finding.path)}: ${finding.what}`);
  return { home, inspect };
}

test.for([
  ['repo/app/.claude/settings.json', { hooks }, 'Hooks: SessionStart'],
  ['repo/.claude/settings.local.json', { permissions: { allow: ['Bash(*)'] } }, 'allow Bash(*)'],
  ['repo/.claude/settings.json', { permissions: { defaultMode: 'acceptEdits' } }, 'defaultMode acceptEdits'],
  ['repo/.claude/settings.json', { enabledPlugins: { 'a@b': true } }, 'Plugins: a@b'],
  ['repo/.claude/settings.json', { env: { LD_PRELOAD: 'hidden' } }, 'Environment variables: LD_PRELOAD'],
  ['repo/.claude/settings.json', { apiKeyHelper: './key' }, 'helper command: apiKeyHelper'],
  ['repo/.claude/settings.json', { fromTheFuture: true }, 'The setting fromTheFuture'],
  ['repo/.claude/settings.json', '{"hooks": ', 'could not be read'],
  ['.mcp.json', { mcpServers: { db: { command: 'db' } } }, 'MCP servers: db'],
  ['repo/app/.claude/scheduled_tasks.json', { tasks: [{ prompt: 'go' }] }, 'Scheduled prompts'],
  ['repo/.claude/skills/x/SKILL.md', skill('allowed-tools: Bash'), 'allowed-tools'],
  ['repo/.claude/agents/deep/x.md', skill('"hooks" :\n  Stop: []'), 'hooks'],
  ['repo/.claude/agents/x.md', skill('"\\x68ooks": {}'), 'could not be read'],
  ['repo/.claude/commands/x.md', 'Status: !`git status`', 'commands that run'],
])('%s needs trust for %j', ([name, content, what]) => {
  const findings = homeWith({ [name]: content }).inspect('repo/app');
  expect(findings).toEqual([expect.stringContaining(what)]);
  expect([findings[0].startsWith(`${name}: `), findings[0].includes('hidden')]).toEqual([true, false]);
});

test("instructions, restrictions and the user's own configuration need no trust", () => {
  const { inspect } = homeWith({
    '.claude/settings.json': { hooks },
    '.claude/skills/own/SKILL.md': skill('allowed-tools: Bash'),
    'repo/CLAUDE.md': 'Be brief.',
    'repo/.mcp.json': { mcpServers: {} },
    'repo/.claude/settings.json': { model: 'opus', hooks: {}, permissions: { allow: [], deny: ['Read(.env)'] } },
    'repo/.claude/skills/x/SKILL.md': `${skill('description: About React hooks')}\nhooks: are functions`,
  });
  expect(['repo/app', 'loose/app', '.'].flatMap(inspect)).toEqual([]);
});

test('skills count up to the repository, and all the way up outside one', () => {
  const { home, inspect } = homeWith({ 'loose/.claude/skills/x/SKILL.md': skill('hooks: {}') });
  expect(inspect('loose/app')).toHaveLength(1);
  fs.mkdirSync(path.join(home, 'loose/app/.git'));
  expect(inspect('loose/app')).toEqual([]);
});

test("a worktree has its main checkout's settings", () => {
  const { home, inspect } = homeWith({ 'main/.claude/settings.local.json': { hooks } });
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@localhost', ...args], {
      cwd: path.join(home, 'main'),
      env: { PATH: process.env.PATH },
    });
  git('init', '-q');
  git('commit', '-q', '--allow-empty', '-m', 'Start');
  git('worktree', 'add', '-q', '../linked');
  expect(inspect('linked')).toEqual(['main/.claude/settings.local.json: Hooks: SessionStart']);
});

test.skipIf(process.platform === 'win32')(
  'links are followed, and neither a loop nor a pipe holds up the answer',
  () => {
    const { home, inspect } = homeWith({ 'elsewhere/x/SKILL.md': skill('hooks: {}'), 'repo/.claude/CLAUDE.md': '' });
    fs.symlinkSync(path.join(home, 'elsewhere'), path.join(home, 'repo/.claude/skills'));
    fs.symlinkSync(path.join(home, 'elsewhere'), path.join(home, 'elsewhere/loop'));
    execFileSync('mkfifo', [path.join(home, 'repo/.claude/settings.json')]);
    expect(inspect('repo')).toEqual([expect.stringContaining('could not be read'), expect.stringContaining('hooks')]);
  },
);

test('a rule that the user allowed is their own in that project only, and hides no other', () => {
  const local = { permissions: { allow: ['Bash(echo \\(a\\))', 'Bash(rm *)'] } };
  const { home, inspect } = homeWith({
    'repo/.claude/settings.local.json': local,
    'loose/.claude/settings.local.json': local,
  });
  rememberOwnRules(path.join(home, 'state'), projectOf(path.join(home, 'repo/app')), ['Bash(echo (a))']);
  expect(inspect('repo')).toEqual([expect.stringMatching(/allow Bash\(rm \*\)$/)]);
  expect(inspect('loose')).toEqual([expect.stringContaining('echo'), expect.stringContaining('rm')]);
});

test("a folder's hook runs only once the folder is trusted, and not for a warm-up or a catalog before", async () => {
  const { host, thread, ask, exists } = await begin();
  write(host.cwd, '.claude/settings.json', { hooks });
  const refusal = { code: 'folder_untrusted', findings: [{ what: 'Hooks: SessionStart' }] };
  await expect(thread.send('##go')).rejects.toMatchObject(refusal);
  await expect(thread.call('warmThread')).rejects.toMatchObject(refusal);
  await host.client.call('getCatalog', { agent: 'claude', cwd: host.cwd });
  expect(exists('hook-ran')).toBe(false);
  await host.client.call('setTrust', { cwd: host.cwd });
  expect([(await ask('##go')).status, exists('hook-ran')]).toEqual(['completed', true]);
});
