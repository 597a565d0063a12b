import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { commandTo, listOf } from '../remote/rig.ts';
import type { Host } from '../support/host.ts';

const SERVER = path.join(import.meta.dirname, 'server.js');

/** Starts the thread's dev server as a user would, and returns its port. */
export async function run(host: Host, threadId: string, command: string): Promise<number> {
  const { code, stdout, stderr } = await host.cli(['preview', threadId, '--command', command]);
  expect(code, stderr).toBe(0);
  return Number(/localhost:(\d+)/.exec(stdout)[1]);
}

/** A new thread that runs server.js. `seen` gives the requests that reached it. */
export async function servingThread(host: Host) {
  const cwd = fs.mkdtempSync(path.join(host.home, 'site-'));
  fs.mkdirSync(path.join(cwd, '.git'));
  const { id: threadId } = await host.client.call('createThread', { cwd });
  const log = path.join(cwd, 'requests');
  const port = await run(host, threadId, `'${process.execPath}' '${SERVER}' '${log}'`);
  const seen = () =>
    (fs.existsSync(log) ? fs.readFileSync(log, 'utf8') : '')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return { threadId, port, seen };
}

export async function addMachine(near: Host, far: Host): Promise<void> {
  await near.client.call('addMachine', { name: 'work', ...commandTo(far) });
  await listOf(near).machine('work', 'connected');
}
