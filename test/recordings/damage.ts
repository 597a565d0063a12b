// What a gateway, a new version or a bug can do to an agent's frames.
import fs from 'node:fs';
import path from 'node:path';
import { Random } from '../simulation/random.ts';

const RETYPED = [
  null,
  null,
  undefined,
  undefined,
  '',
  '1000',
  7,
  -1,
  0.5,
  1e308,
  true,
  [],
  [null],
  {},
  { toString: 1 },
];
const ODD_TEXTS = ['a\0b', 'half \ud83c', '__proto__', 'constructor', '..', '\x1b[2J', 'x'.repeat(20_000)];

/** Every field of a frame, however deep, as the object that holds it and its key. */
function* fieldsIn(holder): Iterable<{ holder; key: string }> {
  for (const [key, value] of Object.entries(holder)) {
    yield { holder, key };
    if (typeof value === 'object' && value) yield* fieldsIn(value);
  }
}

/** The lines of a recording as the player takes them. Seed 0 leaves them whole. */
export function damagedRecording(name: string, seed: number, cwd: string) {
  const text = fs.readFileSync(path.join(import.meta.dirname, `${name}.jsonl`), 'utf8');
  const lines = text.replaceAll('/home/project', cwd).trim().split('\n').map(JSON.parse);
  const random = new Random(seed);
  // Damage to the greeting mostly ends the start, and then nothing else is tried.
  const from = random.chance(0.15) ? 0 : lines.findIndex(({ out }) => JSON.stringify(out)?.includes('Let me'));
  const fields = lines
    .slice(from)
    .flatMap((line) => [...fieldsIn(line.out ?? {})].map((field) => ({ ...field, line })));
  const byKey = new Map<string, typeof fields>();
  for (const field of fields) byKey.set(field.key, [...(byKey.get(field.key) ?? []), field]);
  const groups = [...byKey.values()];
  const changes = [];
  for (let left = seed && random.pick([3, 10, 30]); left > 0; left--) {
    const namesakes = random.pick(groups);
    const other = random.pick(namesakes);
    // Another frame's value makes duplicate ids, and tasks that are their own ancestors.
    const value = random.pick(random.pick([RETYPED, RETYPED, RETYPED, ODD_TEXTS, [other.holder[other.key]]]));
    const struck = random.chance(0.4) ? namesakes : [random.pick(namesakes)];
    for (const { holder, key, line } of struck) {
      holder[key] = structuredClone(value);
      line.isDamaged = true;
    }
    changes.push(`${struck.length} × ${other.key} = ${JSON.stringify(value)?.slice(0, 30)}`);
  }
  return { lines, changes };
}
