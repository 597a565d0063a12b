import './schedules.css';
import { type FormEvent, useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import type { Schedule } from '../../protocol/schedules.ts';
import { draftOf } from '../composer/drafts.ts';
import { client } from '../session/daemon.ts';
import { withTrust } from '../trust/trust.tsx';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { changing } from './changes.ts';
import { fieldValue, inWords, ownTimeZone, patternOf, REPEATS, type Repeat } from './when.ts';

const HOUR_MS = 3_600_000;

interface Plan {
  text: string;
  at?: number;
  cron?: string;
  timeZone: string;
}

interface Props {
  title: string;
  threadId: string;
  given: Partial<Schedule>;
  /** Asks only for one time. */
  timeOnly?: boolean;
  note?: string;
  save(plan: Plan): Promise<unknown>;
}

export function askWhen(props: Props): Promise<unknown> {
  return showDialog((close) => <ScheduleDialog {...props} close={close} />);
}

/** Takes the text out of the composer once it is scheduled. */
export function scheduleDraft(threadId: string): Promise<unknown> {
  const draft = draftOf(threadId);
  const { text, files } = draft.getState();
  const id = crypto.randomUUID();
  const note = files.length ? 'A scheduled message carries no files, so they stay in the composer.' : undefined;
  async function save(plan: Plan) {
    await client.call('createSchedule', { threadId, id, ...plan });
    if (draft.getState().text === text) draft.set({ ...draft.getState(), text: '' });
  }
  return askWhen({ title: 'Schedule a message', threadId, given: { text }, note, save });
}

export function editSchedule(given: Schedule): Promise<unknown> {
  const { threadId, id: scheduleId, nextAt } = given;
  function save({ at, ...plan }: Plan) {
    const isMoved = at !== undefined && (!!given.cron || fieldValue(at) !== fieldValue(nextAt));
    return client.call('updateSchedule', { threadId, scheduleId, ...plan, at: isMoved ? at : undefined });
  }
  return askWhen({ title: 'Edit schedule', threadId, given, save });
}

function ScheduleDialog({ title, threadId, given, timeOnly, note, save, close }: Props & { close(): void }) {
  const [text, setText] = useState(given.text ?? '');
  const [repeat, setRepeat] = useState<Repeat>(given.cron ? 'cron' : 'once');
  const [time, setTime] = useState(fieldValue(given.nextAt ?? Date.now() + HOUR_MS));
  const [pattern, setPattern] = useState(given.cron ?? '0 9 * * 1-5');
  const [problem, setProblem] = useState<string>();
  const cron = repeat === 'once' ? undefined : repeat === 'cron' ? pattern : patternOf(repeat, new Date(time));
  const timeZone = repeat === 'cron' && given.cron ? (given.timeZone ?? ownTimeZone) : ownTimeZone;

  function submit(event: FormEvent) {
    event.preventDefault();
    const plan = { text, cron, timeZone, at: cron ? undefined : new Date(time).getTime() };
    changing(withTrust({ threadId }, () => save(plan))).then(
      () => close(),
      (error) => setProblem(messageOf(error)),
    );
  }

  return (
    <Dialog title={title} className="schedule" onClose={close}>
      <form onSubmit={submit} onChange={() => setProblem(undefined)}>
        {!timeOnly && (
          <label>
            Text
            <textarea
              className="field"
              required
              rows={4}
              data-autofocus
              value={text}
              onChange={({ target }) => setText(target.value)}
            />
          </label>
        )}
        <div className="schedule-when">
          {!timeOnly && (
            <label>
              Repeat
              <select className="field" value={repeat} onChange={({ target }) => setRepeat(target.value as Repeat)}>
                {Object.entries(REPEATS).map(([value, label]) => (
                  <option key={value} value={value}>
                    {label}
                  </option>
                ))}
              </select>
            </label>
          )}
          {repeat === 'cron' ? (
            <label>
              Pattern
              <input
                className="field mono"
                required
                spellCheck={false}
                value={pattern}
                onChange={({ target }) => setPattern(target.value)}
              />
            </label>
          ) : (
            <label>
              {repeat === 'once' ? 'Time' : 'At times like'}
              <input
                className="field"
                required
                type="datetime-local"
                value={time}
                onChange={({ target }) => setTime(target.value)}
              />
            </label>
          )}
        </div>
        <p className="muted" role="status">
          {cron !== undefined && `${inWords(cron) ?? 'Minute, hour, day, month and weekday'}, in ${timeZone}. `}
          If Afterturn is not running then, it is sent once, as soon as it is. {note}
        </p>
        {problem && (
          <p role="alert" className="toned tone-bad">
            {problem}
          </p>
        )}
        <div className="actions">
          <Button onClick={() => close()}>Cancel</Button>
          <Button look="primary" type="submit">
            {given.id ? 'Save' : 'Schedule'}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
