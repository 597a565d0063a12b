// Saves the text of a file, unless the file has changed since it was opened.
import { AfterturnError, ConflictError } from '../../protocol/errors.ts';
import type { FileContent, SavedFile } from '../../protocol/files.ts';
import type { Input } from '../../protocol/inputs.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { withLineEndsOf } from '../../workspace/line-ends.ts';
import type { Caller } from '../core/feature.ts';
import { type Area, diskError, type Parts, type Place } from './area.ts';
import { requireNoSettingsFile } from './guard.ts';
import { BOM, contentOf, readStart, summaryOf } from './read.ts';
import { replaceInCheckout } from './replace.ts';

/** A file that is written during a save is read again, since it may only have been touched. */
const MAX_TRIES = 3;

export async function saveFile(
  parts: Parts,
  area: Area,
  input: Input<'saveFile'>,
  caller?: Caller,
): Promise<SavedFile> {
  const { text, version } = input;
  if (/[\0\p{Cs}]/u.test(text))
    throw new AfterturnError('invalid_input', 'The text holds a NUL or half of a surrogate pair. Remove it.');
  for (let tries = 0; ; tries++) {
    const place = area.resolve(input.path);
    if (caller?.paired) requireNoSettingsFile(parts, area, place, input.path);
    const read = place.stats && (await readStart(area, place, LIMITS.editedFileBytes));
    const current = read && contentOf(area, place, read);
    const isStale = (current?.version ?? null) !== version;
    if (current?.readOnly) {
      if (isStale) throw conflict(place, input, current);
      throw new AfterturnError('unsupported', `${place.path} is read-only here. ${current.readOnly.message}`);
    }
    const bytes = encode(text, current?.text, read?.bytes);
    // This also answers a save that is repeated.
    if (read?.bytes.equals(bytes)) return summaryOf(place, read);
    if (isStale || tries === MAX_TRIES) throw conflict(place, input, current);
    if (bytes.length > LIMITS.editedFileBytes)
      throw new AfterturnError('too_large', `A file can be saved with up to ${LIMITS.editedFileBytes / 2 ** 20} MiB.`);
    const stats = await replaceInCheckout(parts, area, { ...place, stats: read?.stats }, bytes).catch(
      (error: unknown) => {
        throw diskError(error, `${place.path} cannot be saved`);
      },
    );
    if (stats) return summaryOf(place, { bytes, stats });
  }
}

function encode(text: string, oldText = '', oldBytes?: Buffer): Buffer {
  const hadBom = oldBytes?.toString('utf8', 0, 3) === BOM;
  // A caller that read the file by other means sends the BOM back as part of the text.
  const bringsBom = text.startsWith(BOM) && !oldText.startsWith(BOM);
  return Buffer.from((hadBom && !bringsBom ? BOM : '') + withLineEndsOf(oldText, text));
}

function conflict({ path: file }: Place, { text, version }: Input<'saveFile'>, current?: FileContent): ConflictError {
  const what = !current ? 'has been deleted' : version === null ? 'exists already' : 'has changed since you opened it';
  const theirs = current ? { text: current.text, version: current.version } : null;
  return new ConflictError(`${file} ${what}, so nothing was saved.`, { yours: { text, version }, current: theirs });
}
