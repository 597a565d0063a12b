import { Link } from 'wouter';
import type { Task } from '../../protocol/records.ts';
import { Output } from '../code/Output.tsx';
import { Markdown } from '../markdown/Markdown.tsx';
import { threadPath } from '../shell/routes.ts';

/** Work that was delegated to a thread of its own. */
export function ChildThread({ task: { threadId = '', detail, progress, summary, waits } }: { task: Task }) {
  return (
    <div className="task-output child-thread">
      <p>
        <Link href={threadPath(threadId)}>{waits ? 'Open the thread to answer' : 'Open the thread'}</Link>{' '}
        <span className="muted">{progress}</span>
      </p>
      {detail && (
        <div className="code-frame">
          <Output text={detail} live={false} />
        </div>
      )}
      {summary && <Markdown text={summary} />}
    </div>
  );
}
