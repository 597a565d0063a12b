import './threads.css';
import { Fragment } from 'react';
import { t } from '../language/text.ts';
import { activateThread, useActiveThread, useShownThreads } from '../shell/routes.ts';
import { Boundary } from '../ui/Boundary.tsx';
import { Splitter } from '../ui/Splitter.tsx';
import { ThreadPage } from './ThreadPage.tsx';

/** Shows the open thread, or two of them side by side. */
export function Threads() {
  const ids = useShownThreads();
  const activeId = useActiveThread();
  const isSplit = ids.length > 1;
  return ids.map((id, side) => (
    <Fragment key={id}>
      {side > 0 && <Splitter name="split" label={t('Resize the two threads')} pane="left" scales />}
      <div
        className={`thread ${isSplit ? 'side' : ''} ${id === activeId ? 'active' : ''}`}
        data-thread={id}
        {...(isSplit && { role: 'group', 'aria-label': side ? t('Right thread') : t('Left thread') })}
        onPointerDownCapture={() => activateThread(id)}
        onFocusCapture={() => activateThread(id)}
      >
        <Boundary what={t('This page')}>
          <ThreadPage id={id} />
        </Boundary>
      </div>
    </Fragment>
  ));
}
