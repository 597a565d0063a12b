// The person discards a file's change or one hunk of it, and may edit the file between looking and discarding.
import { expect } from 'vitest';
import { git } from '../repos.ts';
import { differing, idsIn } from './oracle.ts';
import type { World } from './world.ts';

const DISCARD_COMMANDS = ['ls-files', 'hash-object', 'checkout-index', 'checkout-index', 'update-index'];

/** Applies a hunk backwards, using only the text of the patch. */
function reverted(text: string, hunk: string): string {
  const [header, ...body] = hunk.trimEnd().split('\n');
  const [, line, count = '1'] = /\+(\d+)(?:,(\d+))?/.exec(header);
  const old = body.flatMap((each) => (each.startsWith('+') ? [] : each.slice(1)));
  return text
    .split('\n')
    .toSpliced(Math.max(0, Number(line) - 1), Number(count), ...old)
    .join('\n');
}

export async function discard(world: World, threadId: string) {
  const { random, oracle, root } = world;
  const { files } = await world.call('getDiff', { threadId });
  if (!files.length) return world.personEdits();
  const file = random.pick(files);
  const { path, oldPath = path, before, after } = file;
  const { patch } = await world.call('getPatch', { threadId, before: before?.id, after: after?.id });
  const hunk = before && after && patch && random.chance(0.6) ? random.pick(patch.split(/^(?=@@ )/m)) : undefined;
  const shown = oracle.files;
  const expected = new Map<string, string | undefined>([[path, hunk && reverted(shown.get(path), hunk)]]);
  if (before && !hunk) expected.set(oldPath, `${git(root, 'cat-file', 'blob', before.id)}\n`);
  for (const [name, text] of expected) oracle.allow(name, text);
  if (random.chance(0.25)) world.personEdits([path]);
  const isStale = differing(shown, oracle.files).some((name) => expected.has(name));

  const index = idsIn(root);
  const changed = new Set<string>();
  const look = () => {
    for (const name of oracle.afterRestore(threadId, () => false)) changed.add(name);
  };
  const args = { threadId, file, hunk: hunk?.split('\n', 1)[0] };
  const { answer, error } = await world.attempt('discard', args, DISCARD_COMMANDS, look);
  look();

  if (error) expect(error.code, error.message).toBe('files_changed');
  if (error || isStale) expect([...changed]).toEqual([]);
  const touched = [...changed, ...differing(index, idsIn(root))];
  expect([...expected.keys()]).toEqual(expect.arrayContaining(touched));
  if (answer || changed.size) for (const [name, text] of expected) expect(oracle.files.get(name), name).toBe(text);
}
