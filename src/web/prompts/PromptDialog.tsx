import { useState } from 'react';
import { changePrompt } from '../../client/saved-prompts.ts';
import { hasCode, messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { SavedPrompt } from '../../protocol/prompts.ts';
import { client, onShownMachine } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { clearFormDraft, useFormDraft } from '../ui/form-drafts.ts';
import { Problem } from '../ui/marks.tsx';
import { submitted } from '../ui/submitted.ts';
import { toast } from '../ui/Toasts.tsx';

interface Props {
  /** The prompt to edit. Without it, a new one is saved. */
  old?: SavedPrompt;
  text?: string;
  /** Without it, the user chooses. */
  scope?: SavedPrompt['scope'];
  cwd?: string;
}

/** Resolves with true once the prompt is saved. */
export function showPromptDialog(props: Props) {
  return showDialog<true>((close) => <PromptDialog {...props} close={close} />);
}

function PromptDialog({
  old,
  text: given = '',
  scope: fixed = old?.scope,
  cwd,
  close,
}: Props & { close(isSaved?: true): void }) {
  // What was typed for one text must not show up in the form for another.
  const key = `prompt.${fixed}.${cwd}.${old?.name ?? `${given.length}.${given.slice(0, 40)}`}`;
  const [prompt, setPrompt] = useFormDraft<SavedPrompt>(key, old ?? { name: '', text: given, scope: fixed ?? 'user' });
  const [problem, setProblem] = useState<string>();
  const { name, text, scope } = prompt;

  function finish(isSaved?: true): void {
    close(isSaved);
    clearFormDraft(key);
  }

  async function save(): Promise<void> {
    if (text.length > LIMITS.savedPromptChars)
      return setProblem(
        t('A saved prompt can have at most {count, number} characters.', { count: LIMITS.savedPromptChars }),
      );
    try {
      await changePrompt(client, { cwd, ...onShownMachine() }, old, prompt);
      finish(true);
      if (!fixed) toast(t('Saved. Type /{name} to use it.', { name }));
    } catch (error) {
      const isTaken = hasCode(error, 'files_changed') && name !== old?.name;
      setProblem(isTaken ? t('/{name} exists already. Choose another name.', { name }) : messageOf(error));
    }
  }

  return (
    <Dialog title={old ? t('Edit the prompt') : t('Save a prompt')} onClose={close}>
      <form onSubmit={submitted(save)} onInput={() => setProblem(undefined)}>
        <label className="labelled">
          {t('Name')}
          <input
            className="field"
            data-autofocus
            required
            pattern="[\p{L}\p{N}][\p{L}\p{N}_\-]{0,49}"
            title={t('Up to 50 letters, digits, - and _')}
            autoCapitalize="off"
            value={name}
            onChange={({ target }) => setPrompt({ ...prompt, name: target.value })}
          />
        </label>
        <label className="labelled">
          {t('Text')}
          <textarea
            className="field"
            required
            rows={6}
            value={text}
            onChange={({ target }) => setPrompt({ ...prompt, text: target.value })}
          />
        </label>
        {!fixed && cwd && (
          <label className="labelled">
            {t('For')}
            <select
              className="field"
              value={scope}
              onChange={({ target }) => setPrompt({ ...prompt, scope: target.value as typeof scope })}
            >
              <option value="user">{t('You, in every project')}</option>
              <option value="project">{t('This project, in its .afterturn.json')}</option>
            </select>
          </label>
        )}
        <Problem text={problem} />
        <div className="actions">
          <Button onClick={() => finish()}>{t('Cancel')}</Button>
          <Button look="primary" type="submit">
            {t('Save')}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
