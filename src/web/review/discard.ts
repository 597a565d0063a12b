// Discards without asking first, because the toast and the conversation both offer an undo.

import { shownFile } from '../../protocol/file-version.ts';
import type { ChangedFile } from '../../protocol/git.ts';
import type { Input } from '../../protocol/inputs.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { noteCheckoutChange } from '../thread/checkout-changes.ts';
import type { Reviewed } from '../thread/context.ts';
import { withTrust } from '../trust/trust.tsx';
import { revealed } from '../ui/format.ts';
import { attempt, toast } from '../ui/Toasts.tsx';

type Part = Pick<Input<'discard'>, 'hunk' | 'ignoreWhitespace'>;

export async function discard(threadId: string, of: Reviewed, file: ChangedFile, part: Part = {}): Promise<void> {
  const input = { threadId, ...of, ...part, file: shownFile(file) };
  const { rewindId } = await withTrust({ threadId }, () => client.call('discard', input)).finally(noteCheckoutChange);
  const path = revealed(file.path);
  toast(part.hunk ? t('Discarded a hunk of {path}.', { path }) : t('Discarded the change to {path}.', { path }), {
    label: t('Undo'),
    run: () => attempt(undo(threadId, rewindId).finally(noteCheckoutChange)),
  });
}

/** If the file has changed since the discard, the user first sees what the undo would replace. */
async function undo(threadId: string, rewindId: string): Promise<unknown> {
  const { files, leftOut, blocked } = await client.call('previewUndo', { threadId, rewindId });
  if ([...files, ...leftOut, ...blocked].some(({ reason }) => reason))
    return (await import('../history/Undo.tsx')).showUndo(threadId, rewindId);
  return client.call('undoRewind', { threadId, rewindId, only: files.map(({ path, version }) => ({ path, version })) });
}
