import './triggers.css';
import type { Task } from '../../protocol/records.ts';
import { t, tx } from '../language/text.ts';
import { CopyButton } from '../ui/Button.tsx';
import { formatTime, revealed } from '../ui/format.ts';

/** What a waiting trigger waits for in full, and for how long. */
export function TriggerFacts({ task: { trigger, progress } }: { task: Task }) {
  if (!trigger) return null;
  const time = formatTime(trigger.expiresAt);
  return (
    <div className="trigger-facts">
      {trigger.on === 'command' && (
        <p>
          {tx('Runs <code>{command}</code> every {seconds} s.', {
            command: revealed(trigger.command),
            seconds: trigger.everyMs / 1000,
          })}{' '}
          {progress && `${progress}.`}
        </p>
      )}
      {trigger.on === 'url' && <SecretUrl url={trigger.url} />}
      <p className="muted">
        {trigger.byAgent
          ? t('Added by the agent. Its end date is {time}.', { time })
          : t('Added by you. Its end date is {time}.', { time })}
      </p>
    </div>
  );
}

export function SecretUrl({ url }: { url: string }) {
  return (
    <p className="secret-url">
      <code>{url}</code> <CopyButton label={t('Copy the URL')} text={url} />
    </p>
  );
}
