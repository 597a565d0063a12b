import './schedules.css';
import { CalendarClock, Paperclip, Pause, Pencil, Play, X } from 'lucide-react';
import type { Schedule } from '../../protocol/schedules.ts';
import { client } from '../connection/daemon.ts';
import { withTrust } from '../trust/trust.tsx';
import { IconButton } from '../ui/Button.tsx';
import { confirmed } from '../ui/Confirm.tsx';
import { formatTime, plural } from '../ui/format.ts';
import { attempt, toast } from '../ui/Toasts.tsx';
import { editSchedule } from './ScheduleDialog.tsx';
import { inWords, ownTimeZone } from './when.ts';

export function ScheduleList({ schedules }: { schedules: Schedule[] }) {
  return (
    <section aria-label="Schedules">
      <div className="tray-title">
        <CalendarClock />
        <h2 className="figure">{plural(schedules.length, 'message')} scheduled</h2>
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
    const warning = afterLimit ? 'The thread will not continue by itself.' : 'Its message is deleted, and is not sent.';
    if (!canUndo && !(await confirmed('Remove this schedule?', warning, 'Remove'))) return;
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
    const undo = { label: 'Undo', run: () => attempt(client.call('createSchedule', again)) };
    toast('Schedule removed.', canUndo ? undo : undefined);
  }

  return (
    <li>
      <span className={`badge ${paused ? 'tone-waiting' : 'tone-agent'}`}>
        {paused ? 'Paused' : formatTime(nextAt)}
      </span>
      <span className="waiting-text">
        {afterLimit ? 'Continue after the usage limit' : text}
        {!!attachments?.length && (
          <span className="muted">
            {' '}
            <Paperclip /> {attachments.map(({ name }) => name).join(', ')}
          </span>
        )}
        {repeats && <span className="muted"> · {repeats}</span>}
        {newThread && <span className="muted"> · in a new thread</span>}
        {check && <span className="muted"> · until {check.command} passes</span>}
      </span>
      <span className="waiting-actions">
        <IconButton
          className="small"
          icon={Pencil}
          label="Edit schedule"
          onClick={() => attempt(editSchedule(schedule))}
        />
        <IconButton
          className="small"
          icon={paused ? Play : Pause}
          label={paused ? 'Resume schedule' : 'Pause schedule'}
          onClick={() => attempt(toggle())}
        />
        <IconButton className="small" icon={X} label="Remove schedule" onClick={() => attempt(remove())} />
      </span>
      {lastRun?.reason && (
        <span className={`waiting-note toned ${lastRun.outcome === 'failed' ? 'tone-bad' : 'tone-idle'}`}>
          Not sent at {formatTime(lastRun.dueAt)}. {lastRun.reason}
        </span>
      )}
    </li>
  );
}
