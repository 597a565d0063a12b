// The project is Afterturn's own manifest and lockfile. The first install fills npm's cache, which the timed ones use.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { say, shell, use } from '../../src/scripted/steps.ts';
import { initRepository, write } from '../../test/workspace/repos.ts';
import { afterturn } from '../contestants/afterturn.ts';
import type { Figure } from '../figure.ts';
import { interleaved, timed } from '../sampling.ts';

const INSTALL_TIMEOUT_MS = 3 * 60_000;
const own = (name: string) => fs.readFile(path.resolve(import.meta.dirname, '../..', name));

export async function measure(): Promise<Figure[]> {
  const { host, start } = await afterturn({ use: [use(shell('test -e node_modules/zod/package.json')), say('Done.')] });
  const { cwd } = host;
  const files = { 'package.json': await own('package.json'), 'package-lock.json': await own('package-lock.json') };
  initRepository(cwd, { ...files, '.gitignore': 'node_modules\n' });
  write(host.home, { '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash'] } }) });
  const flags = ['--prefer-offline', '--ignore-scripts', '--no-audit', '--no-fund'];
  const install = (folder: string) =>
    promisify(execFile)('npm', ['ci', ...flags], { cwd: folder, timeout: INSTALL_TIMEOUT_MS });
  await install(cwd);
  await start();

  async function npm() {
    const folder = path.join(host.home, 'fresh');
    write(folder, files);
    const ms = await timed(() => install(folder));
    await fs.rm(folder, { recursive: true });
    return { ms, readyMs: ms };
  }
  async function clone() {
    const startedAt = performance.now();
    const thread = await host.thread({ worktree: true });
    await thread.send('##use');
    await thread.until(({ worktree }) => worktree?.dependencies?.status !== 'cloning');
    const readyMs = performance.now() - startedAt;
    const commandOf = ({ turns }: typeof thread.view) => turns[0]?.items.find(({ kind }) => kind === 'tool');
    await thread.until((view) => commandOf(view)?.endedAt);
    const ms = performance.now() - startedAt;
    assert.equal(commandOf(thread.view)?.status, 'completed');
    await host.client.call('deleteThread', { threadId: thread.id });
    return { ms, readyMs };
  }
  const scores = await interleaved({ npm, clone }, { rounds: 3, warmUps: 0 }, (run) => run());
  const figure = (measure: string, key: 'ms' | 'readyMs'): Figure => ({
    measure,
    unit: 'ms',
    ours: scores.clone[key],
    against: { name: '`npm ci` from a local cache', value: scores.npm[key] },
    target: { oneIn: 4 },
  });
  return [
    figure('A new worktree, until it has its dependencies', 'readyMs'),
    figure("The same, until the agent's first command has run", 'ms'),
  ];
}
