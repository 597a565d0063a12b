import './schedules.css';
import { useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import type { Attachment } from '../../protocol/records.ts';
import type { Schedule } from '../../protocol/schedules.ts';
import { draftOf, finishDraft } from '../composer/drafts.ts';
import { deleteFiles, newId, uploadFile } from '../composer/files.ts';
import { client } from '../connection/daemon.ts';
import { t, tx } from '../language/text.ts';
import { withApproval } from '../project/approval.ts';
import { withTrust } from '../trust/trust.tsx';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { clearFormDraft, useFormDraft } from '../ui/form-drafts.ts';
import { formatList } from '../ui/format.ts';
import { Problem } from '../ui/marks.tsx';
import { useStore } from '../ui/store.ts';
import { submitted } from '../ui/submitted.ts';
import { loadCronWords } from './cron-words.ts';
import {
  fieldValue,
  inWords,
  ownTimeZone,
  patternOf,
  REPEATS,
  type Repeat,
  WEEKDAYS,
  type When,
  whenOf,
  withRepeat,
} from './when.ts';

const HOUR_MS = 3_600_000;

interface Plan {
  text: string;
  at?: number;
  cron?: string;
  timeZone: string;
  newThread?: boolean;
}

interface Props {
  title: string;
  threadId: string;
  given: Partial<Schedule>;
  /** The dialog asks only for a date and time, without a text or a repeat. */
  timeOnly?: boolean;
  files?: { name: string }[];
  save(plan: Plan): Promise<unknown>;
}

export async function askWhen(props: Props): Promise<unknown> {
  await loadCronWords();
  return showDialog((close) => <ScheduleDialog {...props} close={close} />);
}

/** Schedules the composer's draft, and clears the composer once the schedule exists. */
export function scheduleDraft(threadId: string): Promise<unknown> {
  const draft = draftOf(threadId);
  const given = draft.getState();
  const id = newId();
  const attachments: Attachment[] = [];
  async function save(plan: Plan) {
    // Skip the files that an earlier, refused attempt has already uploaded.
    for (const file of given.files.slice(attachments.length)) attachments.push(await uploadFile(threadId, file));
    const input = { threadId, id, attachments, check: given.check, ...plan };
    await withApproval({ name: 'setup', isOptional: true }, (setup) =>
      client.call('createSchedule', { ...input, setup }),
    );
    const { text, files } = draft.getState();
    if (text !== plan.text || files.length !== given.files.length) return;
    finishDraft(threadId);
    deleteFiles(files);
  }
  return askWhen({ title: t('Schedule a message'), threadId, given: { check: given.check }, files: given.files, save });
}

export function editSchedule(given: Schedule): Promise<unknown> {
  const { threadId, id: scheduleId, nextAt } = given;
  function save({ at, ...plan }: Plan) {
    const isMoved = at !== undefined && (!!given.cron || fieldValue(at) !== fieldValue(nextAt));
    return client.call('updateSchedule', { threadId, scheduleId, ...plan, at: isMoved ? at : undefined });
  }
  return askWhen({ title: t('Edit schedule'), threadId, given, files: given.attachments, save });
}

function ScheduleDialog({ title, threadId, given, timeOnly, files = [], save, close }: Props & { close(): void }) {
  const key = `schedule.${threadId}.${given.id ?? title}`;
  const [changed, setChanged] = useFormDraft<{ text?: string; when?: When; newThread?: boolean }>(key, {});
  const [initialWhen] = useState(() => whenOf(given.nextAt ?? Date.now() + HOUR_MS, given.cron));
  const when = changed.when ?? initialWhen;
  const { repeat, moment, time, weekday, pattern } = when;
  const change = (fields: Partial<When>) => setChanged({ ...changed, when: { ...when, ...fields } });
  // A new schedule edits the composer's draft directly, so that there is only one copy of the text.
  const draft = useStore(draftOf(threadId));
  const text = given.id ? (changed.text ?? given.text ?? '') : draft.text;
  const setText = (typed: string) =>
    given.id ? setChanged({ ...changed, text: typed }) : draftOf(threadId).set({ ...draft, text: typed });
  const [problem, setProblem] = useState<string>();
  const [isSaving, setIsSaving] = useState(false);
  const cron = changed.when ? patternOf(when) : given.cron;
  const timeZone = cron !== undefined && given.cron ? (given.timeZone ?? ownTimeZone) : ownTimeZone;

  function finish() {
    clearFormDraft(key);
    close();
  }

  function submit() {
    const plan = {
      text,
      cron,
      timeZone,
      at: cron ? undefined : new Date(moment).getTime(),
      newThread: changed.newThread,
    };
    setIsSaving(true);
    withTrust({ threadId }, () => save(plan))
      .finally(() => setIsSaving(false))
      .then(finish, (error) => setProblem(messageOf(error)));
  }

  return (
    <Dialog title={title} className="schedule" onClose={close}>
      <form onSubmit={submitted(submit)} onChange={() => setProblem(undefined)}>
        {!timeOnly && (
          <label>
            {t('Text')}
            <textarea
              className="field"
              required={!files.length}
              rows={4}
              data-autofocus
              value={text}
              onChange={({ target }) => setText(target.value)}
            />
          </label>
        )}
        {files.length > 0 && (
          <p className="muted">{t('With {files}', { files: formatList(files.map(({ name }) => name)) })}</p>
        )}
        {given.check && (
          <p className="muted">{tx('Until <code>{command}</code> passes', { command: given.check.command })}</p>
        )}
        <div className="schedule-when">
          {!timeOnly && (
            <label>
              {t('Repeat')}
              <select
                className="field"
                value={repeat}
                onChange={({ target }) => change(withRepeat(when, target.value as Repeat))}
              >
                {Object.entries(REPEATS).map(([value, label]) => (
                  <option key={value} value={value}>
                    {label}
                  </option>
                ))}
              </select>
            </label>
          )}
          {repeat === 'weekly' && (
            <label>
              {t('Day')}
              <select
                className="field"
                value={weekday}
                onChange={({ target }) => change({ weekday: Number(target.value) })}
              >
                {WEEKDAYS.map((name, day) => (
                  <option key={name} value={day}>
                    {name}
                  </option>
                ))}
              </select>
            </label>
          )}
          {repeat === 'once' && (
            <Field label={t('Time')} type="datetime-local" value={moment} onChange={(moment) => change({ moment })} />
          )}
          {repeat === 'cron' && (
            <Field label={t('Pattern')} type="text" value={pattern} onChange={(pattern) => change({ pattern })} />
          )}
          {repeat !== 'once' && repeat !== 'cron' && (
            <Field label={t('Time')} type="time" value={time} onChange={(time) => change({ time })} />
          )}
        </div>
        {!timeOnly && !given.id && (
          <label className="schedule-option">
            <input
              type="checkbox"
              checked={!!changed.newThread}
              onChange={({ target }) => setChanged({ ...changed, newThread: target.checked || undefined })}
            />
            {t('Start a new thread in a new worktree for each run')}
          </label>
        )}
        <p className="muted" role="status">
          {cron !== undefined &&
            `${t('{pattern}, in {timeZone}.', { pattern: inWords(cron) ?? t('Minute, hour, day, month and weekday'), timeZone })} `}
          {t('If Afterturn is not running at that time, the message is sent once when it next starts.')}
        </p>
        <Problem text={problem} />
        <div className="actions">
          <Button onClick={finish}>{t('Cancel')}</Button>
          <Button look="primary" type="submit" disabled={isSaving}>
            {given.id ? t('Save') : t('Schedule')}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

function Field({
  label,
  type,
  value,
  onChange,
}: Record<'label' | 'type' | 'value', string> & { onChange(value: string): void }) {
  return (
    <label>
      {label}
      <input
        className="field"
        required
        spellCheck={false}
        {...{ type, value }}
        onChange={({ target }) => onChange(target.value)}
      />
    </label>
  );
}
