import type { ThreadSummary } from '../../protocol/records.ts';
import { revealed } from '../ui/format.ts';

/** The command and its buttons say this already. Any other title may warn of something. */
const PLAIN_TITLE = 'Run a command'; // not translated: it is compared with the daemon's words

/** All that a short approval has to show. Nothing in it is ever cut. */
export function Approval({ thread: { approval } }: { thread: ThreadSummary }) {
  if (!approval) return null;
  const { title, reason, command } = approval;
  const about = [title !== command && title !== PLAIN_TITLE && title, reason].filter(Boolean).join(' · ');
  return (
    <div className="inbox-approval">
      {about && <p className="soft">{revealed(about)}</p>}
      <code>{revealed(command)}</code>
    </div>
  );
}
