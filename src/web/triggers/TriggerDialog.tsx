import './triggers.css';
import { type InputHTMLAttributes, useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { COMMAND_WARNING } from '../../protocol/project-commands.ts';
import { newId } from '../composer/files.ts';
import { client, threadList } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { withTrust } from '../trust/trust.tsx';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { clearFormDraft, useFormDraft } from '../ui/form-drafts.ts';
import { Problem } from '../ui/marks.tsx';
import { useStore } from '../ui/store.ts';
import { submitted } from '../ui/submitted.ts';
import { SecretUrl } from './TriggerFacts.tsx';

const DAY_MS = 86_400_000;
const KINDS = {
  command: t('A command succeeds'),
  file: t('A file changes'),
  time: t('A time comes'),
  thread: t('Another thread finishes'),
  url: t('A secret URL is posted to'),
};
const EMPTY = { on: 'command', command: '', seconds: '30', file: '', time: '', thread: '', days: '7', text: '' };
type Form = typeof EMPTY;

interface Props {
  threadId: string;
  machine?: string;
  close(): void;
}

export function askForTrigger(threadId: string, machine?: string): Promise<unknown> {
  return showDialog((close) => <TriggerDialog {...{ threadId, machine, close }} />);
}

function conditionOf({ on, command, seconds, file, time, thread, days }: Form): Partial<Input<'createTrigger'>> {
  if (on === 'time') return { at: new Date(time).getTime() };
  const expiresAt = Date.now() + Number(days) * DAY_MS;
  if (on === 'command') return { until: command, everyMs: Number(seconds) * 1000, expiresAt };
  if (on === 'file') return { file, expiresAt };
  return on === 'thread' ? { afterThreadId: thread, expiresAt } : { url: true, expiresAt };
}

function TriggerDialog({ threadId, machine, close }: Props) {
  const key = `trigger.${threadId}`;
  const [form, setForm] = useFormDraft(key, EMPTY);
  const [id] = useState(newId);
  const [problem, setProblem] = useState<string>();
  const [url, setUrl] = useState<string>();
  const threads = useStore(threadList, (list) => list.threads) ?? [];
  const bound = (name: keyof Form) => ({
    className: 'field',
    required: true,
    value: form[name],
    onChange: ({ target }: { target: { value: string } }) => setForm({ ...form, [name]: target.value }),
  });
  const field = (label: string, name: keyof Form, more: InputHTMLAttributes<HTMLInputElement> = {}) => (
    <label>
      {label}
      <input spellCheck={false} autoCapitalize="off" {...bound(name)} {...more} />
    </label>
  );

  function finish() {
    clearFormDraft(key);
    close();
  }

  async function save() {
    const input = { threadId, id, text: form.text, ...conditionOf(form) };
    const { trigger } = await withTrust({ threadId }, () => client.call('createTrigger', input));
    if (trigger?.on !== 'url') return finish();
    clearFormDraft(key);
    setUrl(trigger.url);
  }

  function submit() {
    save().catch((error) => setProblem(messageOf(error)));
  }

  if (url)
    return (
      <Dialog title={t("The trigger's URL")} className="trigger" onClose={close}>
        <p>{t('A POST to this URL wakes the agent once. Anyone who knows the URL and can reach it can do that.')}</p>
        <SecretUrl url={url} />
        <div className="actions">
          <Button look="primary" data-autofocus onClick={() => close()}>
            {t('Done')}
          </Button>
        </div>
      </Dialog>
    );
  return (
    <Dialog title={t('Add a trigger')} className="trigger" onClose={close}>
      <form onSubmit={submitted(submit)} onChange={() => setProblem(undefined)}>
        <label>
          {t('Wake the agent when')}
          <select {...bound('on')} data-autofocus>
            {Object.entries(KINDS).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </label>
        {form.on === 'command' && field(t('Command'), 'command', { maxLength: LIMITS.triggerCommandChars })}
        {form.on === 'command' && (
          <p className="muted">
            {t('Afterturn runs the command.')} {COMMAND_WARNING}
          </p>
        )}
        {form.on === 'file' && field(t('Path'), 'file', { placeholder: 'dist/report.json' })}
        {form.on === 'time' && field(t('Time'), 'time', { type: 'datetime-local' })}
        {form.on === 'thread' && (
          <label>
            {t('Thread')}
            <select {...bound('thread')}>
              <option value="">{t('Choose a thread')}</option>
              {threads
                .filter((other) => other.id !== threadId && other.machine === machine)
                .map((other) => (
                  <option key={other.id} value={other.id}>
                    {other.title}
                  </option>
                ))}
            </select>
          </label>
        )}
        {form.on !== 'time' && (
          <div className="trigger-times">
            {form.on === 'command' &&
              field(t('Seconds between tries'), 'seconds', { type: 'number', min: 1, max: 86_400 })}
            {field(t('Days to wait at most'), 'days', { type: 'number', min: 1, max: LIMITS.triggerDays })}
          </div>
        )}
        <label>
          {t('Then tell it')}
          <textarea {...bound('text')} rows={3} maxLength={LIMITS.scheduledChars} />
        </label>
        <Problem text={problem} />
        <div className="actions">
          <Button onClick={finish}>{t('Cancel')}</Button>
          <Button look="primary" type="submit">
            {t('Add trigger')}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
