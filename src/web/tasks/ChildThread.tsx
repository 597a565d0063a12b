import { Link } from 'wouter';
import type { Task } from '../../protocol/records.ts';
import { Output } from '../code/Output.tsx';
import { t } from '../language/text.ts';
import { Markdown } from '../markdown/Markdown.tsx';
import { threadPath } from '../shell/routes.ts';
import { ThreadContext, useOpenThread } from '../thread/context.ts';

/** Shows a task whose work was delegated to a child thread. */
export function ChildThread({ task: { threadId = '', detail, progress, summary, waits } }: { task: Task }) {
  const open = useOpenThread();
  return (
    <div className="task-output child-thread">
      <p>
        <Link href={threadPath(threadId)}>{waits ? t('Open the thread to answer') : t('Open the thread')}</Link>{' '}
        <span className="muted">{progress}</span>
      </p>
      {detail && (
        <div className="code-frame">
          <Output text={detail} live={false} />
        </div>
      )}
      {/* Image paths in the report are relative to the child thread's folder, so the context names that thread. */}
      <ThreadContext value={{ ...open, threadId }}>{summary && <Markdown text={summary} />}</ThreadContext>
    </div>
  );
}
