// Turns a caller's changes into a settings file's new bytes. It does no I/O.
import { createHmac, randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import {
  APPEND,
  HIDDEN,
  isOpenToPaired,
  isRecord,
  type KeyPath,
  type SettingsFile,
  valueAt,
} from '../../protocol/key-paths.ts';
import type { FileChange, KeyChange } from '../../protocol/settings-files.ts';
import { type FileFormat, parseSettings, parseValues } from '../../system/jsonc.ts';
import { withValue } from '../../system/jsonc-edit.ts';
import type { Caller } from '../core/feature.ts';
import { BOM } from '../files/read.ts';

const MAX_FILE_BYTES = 1024 * 1024;
/** With a plain hash as the version, a client could test its guesses of a secret. */
const VERSION_KEY = randomBytes(32);

export interface Editable<Values> extends FileFormat<Values> {
  kind: SettingsFile;
  file: string;
  /** The text that a new file starts from. */
  blank: string;
  /** The values as clients see them. */
  shown(values: unknown): unknown;
}

/** An undefined value removes the key. */
interface Step {
  path: KeyPath;
  value?: unknown;
}

export function versionOf(bytes?: Uint8Array): string {
  return createHmac('sha256', VERSION_KEY)
    .update(bytes ?? '')
    .digest('base64url');
}

/** Returns nothing if the file already is as the caller wants it. */
export function changed<Values>(
  editable: Editable<Values>,
  bytes: Buffer | undefined,
  { changes, version }: FileChange,
  caller?: Caller,
): { bytes: Buffer; values: Values } | undefined {
  const { file, kind } = editable;
  if (version !== undefined && version !== versionOf(bytes)) throw stale(file);
  const shownIn = (source: Uint8Array) =>
    editable.shown(unlessWrong('Correct the file by hand first.', () => parseValues(file, source, 'invalid_input')));
  if (bytes) shownIn(bytes);
  const whole = bytes?.toString() ?? editable.blank;
  const bom = whole.startsWith(BOM) ? BOM : '';
  let text = whole.slice(bom.length);
  for (const change of changes) {
    const shown = shownIn(Buffer.from(text));
    const { path, value } = change;
    const old = valueAt(shown, path);
    const steps = stepsBetween(old, value ?? undefined, path);
    if (caller?.paired) requireOpenToPaired(kind, shown, steps);
    if (steps.length) requireCurrent(file, shown, change, version);
    for (const step of steps) text = withValue(text, step.path, step.value);
  }
  if (bom + text === whole) return undefined;
  const next = Buffer.from(bom + text);
  if (next.length > MAX_FILE_BYTES) throw new AfterturnError('too_large', `${file} can hold at most 1 MiB.`);
  return { bytes: next, values: unlessWrong('Nothing was saved.', () => parseSettings(file, next, editable)) };
}

export const stale = (file: string) =>
  new AfterturnError('files_changed', `${file} has changed meanwhile, so nothing was saved. Look at it again.`);

function unlessWrong<Result>(outcome: string, parse: () => Result): Result {
  try {
    return parse();
  } catch (error) {
    throw new AfterturnError('invalid_input', `${messageOf(error)}\n${outcome}`);
  }
}

function requireCurrent(file: string, shown: unknown, { path, was }: KeyChange, version?: string): void {
  if (was !== undefined && !isDeepStrictEqual(was, valueAt(shown, path) ?? null)) throw stale(file);
  for (const [depth, key] of path.entries()) {
    const holder = valueAt(shown, path.slice(0, depth));
    const refuse = (problem: string) =>
      new AfterturnError('invalid_input', `${path.slice(0, depth).join('.') || 'The file'} ${problem}`);
    if (typeof key === 'string' && holder !== undefined && holder !== null && !isRecord(holder))
      throw refuse(`has no keys, so "${key}" cannot be set in it.`);
    if (typeof key === 'string') continue;
    if (holder !== undefined && !Array.isArray(holder)) throw refuse('is not a list.');
    if (key === APPEND) continue;
    if (holder?.[key] === undefined) throw refuse(`has no item ${key}. Positions start at 0.`);
    // Items that differ only in their secrets look the same, so `was` cannot tell whether they have moved.
    if (version === undefined) throw refuse('is a list. To change an item by its position, give the "version".');
  }
}

/** Only what differs is written, so that the comments and the secrets in between stay. */
function stepsBetween(old: unknown, value: unknown, path: KeyPath): Step[] {
  if (isDeepStrictEqual(old, value)) return [];
  if (isRecord(old) && isRecord(value))
    return Object.keys({ ...old, ...value }).flatMap((key) =>
      stepsBetween(valueAt(old, [key]), valueAt(value, [key]) ?? undefined, [...path, key]),
    );
  if (path[0] !== 'prompts' && JSON.stringify(value)?.includes(HIDDEN)) {
    const advice = 'Give the real value, or change one item of the list by its position.';
    throw new AfterturnError('invalid_input', `${path.join('.')}: "${HIDDEN}" stands for no secret here. ${advice}`);
  }
  if (!Array.isArray(old) || !Array.isArray(value)) return [{ path, value }];
  // The items that stay keep their place, and so their comments.
  let kept = 0;
  const dropped = old.flatMap((item, index) => {
    if (!isDeepStrictEqual(item, value[kept])) return [{ path: [...path, index] }];
    kept++;
    return [];
  });
  return [...dropped.reverse(), ...value.slice(kept).map((item) => ({ path: [...path, APPEND], value: item }))];
}

function requireOpenToPaired(kind: SettingsFile, shown: unknown, steps: Step[]): void {
  const touched = steps.flatMap(({ path, value }) =>
    [valueAt(shown, path), value].flatMap((each) => (each === undefined ? [] : leavesOf(each, path))),
  );
  const closed = touched.find((path) => !isOpenToPaired(kind, path));
  if (!closed) return;
  const reason = 'A paired device cannot change what Afterturn runs, what it allows, or who may connect';
  throw new AfterturnError('forbidden', `${reason}. Change ${closed.join('.')} on the machine that runs Afterturn.`);
}

function leavesOf(value: unknown, path: KeyPath): KeyPath[] {
  const entries = isRecord(value) ? Object.entries(value) : [];
  return entries.length ? entries.flatMap(([key, each]) => leavesOf(each, [...path, key])) : [path];
}
