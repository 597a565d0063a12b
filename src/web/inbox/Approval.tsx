import type { ThreadSummary } from '../../protocol/records.ts';
import { revealed } from '../ui/format.ts';

/** All that a short approval has to show. Nothing in it is ever cut. */
export function Approval({ thread: { approval } }: { thread: ThreadSummary }) {
  if (!approval) return null;
  const { title, reason, command } = approval;
  const about = [title !== command && title, reason].filter(Boolean).join(' · ');
  return (
    <div className="inbox-approval">
      {about && <p className="soft">{revealed(about)}</p>}
      <code>{revealed(command)}</code>
    </div>
  );
}
