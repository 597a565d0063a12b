// The soak's triggers, check loops and merges. Each loop makes work while `isKilling`, and then checks all of it.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { say, shell, use } from '../../src/scripted/steps.ts';
import { git, read, write } from '../workspace/repos.ts';

const POLL_MS = 100;
const MAX_WAIT_MS = 10 * 60_000;

/** Repeats a call until a daemon has answered it. A call that changes something must have an id. */
export async function callUntilAnswered({ host }, name: string, input: object) {
  for (;;) {
    try {
      return await host.client.call(name, input);
    } catch (error) {
      if (error.code !== 'daemon_unavailable') throw error;
      await sleep(20);
    }
  }
}

export async function historyOf(host, threadId: string) {
  const [turns, tasks] = [[], []];
  for (let more = true; more; ) {
    const page = await host.client.call('listTurns', { threadId, before: turns[0]?.seq });
    turns.unshift(...page.turns);
    tasks.unshift(...page.tasks);
    more = page.hasEarlierTurns;
  }
  return { turns, tasks };
}

/** It polls, because a follower can spend most of a short-lived daemon's life waiting to reconnect. */
async function until(rig, threadId: string, holds) {
  for (const deadline = Date.now() + MAX_WAIT_MS; ; await sleep(POLL_MS)) {
    const thread = await callUntilAnswered(rig, 'getThread', { threadId });
    if (holds(thread)) return thread;
    assert.ok(Date.now() < deadline, `This thread is stuck: ${JSON.stringify({ ...thread, turns: undefined })}`);
  }
}

/** A play that makes a file. Its mark is in a check's command, which the wake quotes. */
function checkThatNeeds({ plays }, name: string): string {
  plays[name] = [use(shell(`echo fixed > ${name}.txt`)), say('Fixed.')];
  return `sleep 0.2; test -e ${name}.txt # ##${name}`;
}

/** Triggers of three kinds, up to three at a time, so that some share a turn. */
export async function fireTriggers(rig, { id: threadId }) {
  const { host, below } = rig;
  const marks = new Map<string, string>();
  while (rig.isKilling) {
    for (let count = Math.floor(below(3)); count >= 0; count--) {
      const [id, mark] = [randomUUID(), `[trigger ${marks.size}]`];
      const flag = path.join(host.home, id);
      const kinds = [{ at: Date.now() + 1000 }, { until: `test -e ${flag}`, everyMs: 200 }, { file: flag }];
      await callUntilAnswered(rig, 'createTrigger', { threadId, id, text: mark, ...kinds[marks.size % kinds.length] });
      marks.set(id, mark);
      await sleep(below(500));
      fs.writeFileSync(flag, '');
    }
    await until(rig, threadId, ({ status }) => status === 'idle');
  }
  const { turns, tasks } = await historyOf(host, threadId);
  assert.deepEqual(turns.flatMap(({ cause }) => cause.taskIds).sort(), [...marks.keys()].sort(), 'a turn for each');
  assert.deepEqual(new Set([...turns, ...tasks].map(({ status }) => status)), new Set(['completed']));
  const asked = host.model.requests.filter(({ name }) => name !== 'aside').map(({ text }) => text);
  for (const mark of marks.values())
    assert.equal(asked.filter((text) => text?.includes(mark)).length, 1, `${mark} reached the model once`);
  return marks.size;
}

/** Each check fails once, wakes the agent, and then passes. */
export async function runCheckLoops(rig, { id: threadId }) {
  const names = [];
  while (rig.isKilling) {
    const [id, name] = [randomUUID(), `loop${names.length}`];
    const check = { command: checkThatNeeds(rig, name) };
    await callUntilAnswered(rig, 'sendMessage', { threadId, id, text: '##begin', check });
    const ended = await until(rig, threadId, (thread) => thread.check?.id === id && thread.status === 'idle');
    assert.deepEqual([ended.check.state, ended.check.round], ['passed', 2], name);
    names.push(name);
  }
  for (const name of names) assert.equal(rig.host.model.count(name), 2, `${name} woke the agent once`);
  assert.equal((await historyOf(rig.host, threadId)).turns.length, 2 * names.length);
  return names.length;
}

/** The methods take turns, and every second check fails until the agent has been woken. Returns the files that were merged. */
export async function mergeWork(rig, { id: threadId, view }, label: string): Promise<string[]> {
  const { root } = view.worktree;
  const [files, fixes] = [[], []];
  for (let count = 0; rig.isKilling; count++) {
    const [id, name] = [randomUUID(), `${label}n${count}`];
    const fix = count % 2 ? undefined : `${name}fix`;
    write(root, { [`${name}.txt`]: name });
    const check = fix ? checkThatNeeds(rig, fix) : 'sleep 0.2';
    const method = ['merge', 'squash', 'rebase'][count % 3];
    await callUntilAnswered(rig, 'merge', { threadId, id, method, check, resolve: true, message: name });
    const { merge } = await until(rig, threadId, ({ merge }) => merge?.id === id && merge.endedAt);
    assert.deepEqual([merge.state, merge.problem, merge.tries], ['done', undefined, fix ? 1 : 0], name);
    assert.equal(git(root, 'rev-parse', 'HEAD'), merge.commit, `${name} left its branch at the merged commit`);
    assert.equal(git(root, 'status', '--porcelain'), '', `${name} left its worktree clean`);
    files.push(`${name}.txt`, ...(fix ? [`${fix}.txt`] : []));
    if (fix) fixes.push(fix);
    rig.merges++;
  }
  for (const fix of fixes) assert.equal(rig.host.model.count(fix), 2, `${fix} woke the agent once`);
  return files;
}

/** The base got each file in exactly one commit, and its checkout has them all and nothing half done. */
export function checkBase({ cwd }, start: string, files: string[]): void {
  const log = ['log', '--first-parent', '--diff-merges=first-parent', '--format=', '--name-only', `${start}..HEAD`];
  const added = git(cwd, ...log).split('\n');
  assert.deepEqual(added.filter(Boolean).sort(), files.toSorted());
  assert.equal(git(cwd, 'status', '--porcelain'), '');
  for (const file of files) assert.ok(read(cwd, file), file);
  const inGit = fs.readdirSync(path.join(cwd, '.git'), { recursive: true, encoding: 'utf8' });
  assert.deepEqual(
    inGit.filter((file) => /\.lock$|MERGE_HEAD$/.test(file)),
    [],
  );
}
