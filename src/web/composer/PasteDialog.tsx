import './paste-dialog.css';
import { t } from '../language/text.ts';
import { PlainText } from '../markdown/Markdown.tsx';
import { Button, CopyButton } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { appendToDraft, continueDraft, draftOf, removeFromDraft } from './drafts.ts';
import { type LocalFile, readFile } from './files.ts';

/** Shows a paste. Resolves with true if the user wants it back in the text. */
export function showPaste(text: string, offersInline = false) {
  return showDialog<true>((close) => (
    <Dialog title={t('Pasted text')} className="wide-dialog" onClose={close}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section className="pasted-text" aria-label={t('Text')} tabIndex={0} data-autofocus>
        <PlainText text={text} />
      </section>
      <div className="actions">
        <CopyButton label={t('Copy')} text={text} />
        {offersInline && <Button onClick={() => close(true)}>{t('Put back inline')}</Button>}
      </div>
    </Dialog>
  ));
}

export async function showDraftPaste(draftKey: string, file: LocalFile): Promise<void> {
  const text = await (await readFile(file)).text();
  const isWanted = await showPaste(text, true);
  // Another tab may have sent the draft meanwhile.
  if (
    !isWanted ||
    !draftOf(draftKey)
      .getState()
      .files.some(({ id }) => id === file.id)
  )
    return;
  appendToDraft(draftKey, text);
  removeFromDraft(draftKey, file);
  continueDraft(draftKey);
}
