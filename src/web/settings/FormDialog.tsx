// A dialog for settings that must be saved together. What is typed may be secret, so no draft of it is stored.
import { type ComponentProps, type ReactNode, useRef, useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { Problem } from '../ui/marks.tsx';
import { submitted } from '../ui/submitted.ts';

export interface Typed {
  text(name: string): string;
  /** The lines that are not blank. */
  lines(name: string): string[];
  all(name: string): string[];
}

type Save = (typed: Typed) => Promise<unknown>;

export function showForm(title: string, fields: ReactNode, save: Save): void {
  void showDialog((close) => <FormDialog {...{ title, fields, save, close }} />);
}

function FormDialog({ title, fields, save, close }: { title: string; fields: ReactNode; save: Save; close(): void }) {
  const [problem, setProblem] = useState<string>();
  const isSaving = useRef(false);
  async function submit(data: FormData) {
    // A second click would add a second hook.
    if (isSaving.current) return;
    isSaving.current = true;
    const text = (name: string) => String(data.get(name) ?? '').trim();
    const lines = (name: string) =>
      text(name)
        .split(/\s*\n\s*/)
        .filter(Boolean);
    try {
      await save({ text, lines, all: (name) => data.getAll(name).map(String) });
      close();
    } catch (error) {
      isSaving.current = false;
      setProblem(messageOf(error));
    }
  }
  return (
    <Dialog title={title} className="settings-dialog" onClose={close}>
      <form onSubmit={submitted(submit)} onInput={() => setProblem(undefined)}>
        {fields}
        <Problem text={problem} />
        <div className="actions">
          <Button onClick={() => close()}>{t('Cancel')}</Button>
          <Button look="primary" type="submit">
            {t('Save')}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

const AS_TYPED = { className: 'field', autoComplete: 'off', autoCapitalize: 'off', spellCheck: false };

export function Input({ label, ...rest }: { label: string } & ComponentProps<'input'>) {
  return (
    <label className="labelled">
      {label}
      <input {...AS_TYPED} {...rest} />
    </label>
  );
}

export function Lines({ label, ...rest }: { label: string } & ComponentProps<'textarea'>) {
  return (
    <label className="labelled">
      {label}
      <textarea {...AS_TYPED} rows={3} {...rest} />
    </label>
  );
}
