import './schedules.css';
import { CalendarClock, Paperclip, Pause, Pencil, Play, X } from 'lucide-react';
import type { Schedule } from '../../protocol/schedules.ts';
import { client } from '../connection/daemon.ts';
import { fromDaemon } from '../language/daemon-text.ts';
import { t } from '../language/text.ts';
import { withTrust } from '../trust/trust.tsx';
import { IconButton } from '../ui/Button.tsx';
import { confirmed } from '../ui/Confirm.tsx';
import { formatList, formatTime } from '../ui/format.ts';
import { attempt, toast } from '../ui/Toasts.tsx';
import { editSchedule } from './ScheduleDialog.tsx';
import { inWords, ownTimeZone } from './when.ts';

export function ScheduleList({ schedules }: { schedules: Schedule[] }) {
  return (
    <section aria-label={t('Schedules')}>
      <div className="tray-title">
        <CalendarClock />
        <h2 className="figure">
          {t('{count, plural, one {# message scheduled} other {# messages scheduled}}', { count: schedules.length })}
        </h2>
      </div>
      <ol className="bare-list waiting">
        {schedules.map((schedule) => (
          <Row key={schedule.id} schedule={schedule} />
        ))}
      </ol>
    </section>
  );
}

function Row({ schedule }: { schedule: Schedule }) {
  const { id: scheduleId, threadId, text, attachments, cron, timeZone, nextAt, paused, afterLimit, lastRun } = schedule;
  const { check, newThread, setup } = schedule;
  const ids = { threadId, scheduleId };
  const toggle = () => withTrust({ threadId }, () => client.call('updateSchedule', { ...ids, paused: !paused }));
  const repeats = cron && `${inWords(cron) ?? cron}${timeZone === ownTimeZone ? '' : ` (${timeZone})`}`;

  async function remove() {
    // Undo creates a new schedule, which would lose the pause or the link to the usage limit. Those ask first.
    const canUndo = !paused && !afterLimit;
    const warning = afterLimit
      ? t('The thread will not continue by itself.')
      : t('Its message is deleted, and is not sent.');
    if (!canUndo && !(await confirmed(t('Remove this schedule?'), warning, t('Remove')))) return;
    await client.call('deleteSchedule', ids);
    const again = {
      threadId,
      text,
      attachments,
      check,
      newThread,
      setup,
      cron,
      timeZone,
      at: cron ? undefined : Math.max(nextAt, Date.now()),
    };
    const undo = { label: t('Undo'), run: () => attempt(client.call('createSchedule', again)) };
    toast(t('Schedule removed.'), canUndo ? undo : undefined);
  }

  return (
    <li>
      <span className={`badge ${paused ? 'tone-waiting' : 'tone-agent'}`}>
        {paused ? t('Paused') : formatTime(nextAt)}
      </span>
      <span className="waiting-text">
        {afterLimit ? t('Continue after the usage limit') : text}
        {!!attachments?.length && (
          <span className="muted">
            {' '}
            <Paperclip /> {formatList(attachments.map(({ name }) => name))}
          </span>
        )}
        {repeats && <span className="muted"> · {repeats}</span>}
        {newThread && <span className="muted"> · {t('in a new thread')}</span>}
        {check && <span className="muted"> · {t('until {command} passes', { command: check.command })}</span>}
      </span>
      <span className="waiting-actions">
        <IconButton
          className="small"
          icon={Pencil}
          label={t('Edit schedule')}
          onClick={() => attempt(editSchedule(schedule))}
        />
        <IconButton
          className="small"
          icon={paused ? Play : Pause}
          label={paused ? t('Resume schedule') : t('Pause schedule')}
          onClick={() => attempt(toggle())}
        />
        <IconButton className="small" icon={X} label={t('Remove schedule')} onClick={() => attempt(remove())} />
      </span>
      {lastRun?.reason && (
        <span className={`waiting-note toned ${lastRun.outcome === 'failed' ? 'tone-bad' : 'tone-idle'}`}>
          {t('Not sent at {time}. {reason}', { time: formatTime(lastRun.dueAt), reason: fromDaemon(lastRun.reason) })}
        </span>
      )}
    </li>
  );
}
