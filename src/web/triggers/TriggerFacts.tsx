import './triggers.css';
import type { Task } from '../../protocol/records.ts';
import { CopyButton } from '../ui/Button.tsx';
import { formatTime, revealed } from '../ui/format.ts';

/** What a waiting trigger waits for in full, and for how long. */
export function TriggerFacts({ task: { trigger, progress } }: { task: Task }) {
  if (!trigger) return null;
  return (
    <div className="trigger-facts">
      {trigger.on === 'command' && (
        <p>
          Runs <code>{revealed(trigger.command)}</code> every {trigger.everyMs / 1000} s. {progress && `${progress}.`}
        </p>
      )}
      {trigger.on === 'url' && <SecretUrl url={trigger.url} />}
      <p className="muted">
        Added by {trigger.byAgent ? 'the agent' : 'you'}. Its end date is {formatTime(trigger.expiresAt)}.
      </p>
    </div>
  );
}

export function SecretUrl({ url }: { url: string }) {
  return (
    <p className="secret-url">
      <code>{url}</code> <CopyButton label="Copy the URL" text={url} />
    </p>
  );
}
