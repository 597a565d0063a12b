// The person edits a file in Afterturn, through any thread and whatever its agent is doing.
import { expect } from 'vitest';
import { filesIn } from './oracle.ts';
import type { World } from './world.ts';

export async function save(world: World, likely?: string): Promise<void> {
  const { random, oracle } = world;
  const threadId = random.pick(world.threads);
  const path = likely && random.chance(0.7) ? likely : world.pickPath();
  if (world.inTheWayOf(path)) return;
  const old = oracle.files.get(path);
  const opened = old === undefined ? { text: '', version: null } : await world.call('getFile', { threadId, path });
  expect(opened.text).toBe(old ?? '');
  if (random.chance(0.25)) world.personEdits([path]);
  const isStale = oracle.files.get(path) !== old;
  if (isStale) {
    const late = world.call('saveFile', { threadId, path, text: 'late\n', version: opened.version });
    return expect(late).rejects.toMatchObject({ code: expect.stringMatching(/^(files_changed|invalid_input)$/) });
  }
  if (world.inTheWayOf(path)) return;
  const args = { threadId, path, text: opened.text + world.textOf(oracle.newLine(true)), version: opened.version };
  const expected = new Map(oracle.files).set(path, args.text);
  expect((await world.attempt('saveFile', args, [''])).error).toBeUndefined();
  // A client that got no answer sends the save again.
  await world.call('saveFile', args);
  expect(filesIn(world.root)).toEqual(expected);
  oracle.accept();
}
