import { PanelLeft } from 'lucide-react';
import { type ReactNode, use } from 'react';
import { KEYS } from '../commands/keys.ts';
import { threadList, useConnectivity } from '../connection/daemon.ts';
import { t, tx } from '../language/text.ts';
import { ThreadContext } from '../thread/context.ts';
import { needsUser } from '../thread/status.tsx';
import { IconButton } from '../ui/Button.tsx';
import { useIsNarrow } from '../ui/hooks.ts';
import { Dot } from '../ui/marks.tsx';
import { useStore } from '../ui/store.ts';
import { sidebarHidden } from './appearance.ts';
import { drawerOpen, isThreadOpen, useShownThreads } from './routes.ts';

export function useToggleSidebar(): () => void {
  const flag = useIsNarrow() ? drawerOpen : sidebarHidden;
  return () => flag.set(!flag.getState());
}

/** The top bar of every page. It has the button for a hidden sidebar, `children`, and the reconnecting notice. */
export function TopBar({ children }: { children?: ReactNode }) {
  const isNarrow = useIsNarrow();
  const isHidden = useStore(sidebarHidden);
  const toggleSidebar = useToggleSidebar();
  const rightId = useShownThreads()[1];
  const isRightSide = !!rightId && rightId === use(ThreadContext)?.threadId;
  const isDown = useConnectivity() === 'reconnecting' && !isRightSide;
  const isNeededElsewhere = useStore(threadList, ({ threads }) =>
    threads?.some((thread) => needsUser(thread) && !isThreadOpen(thread.id)),
  );
  return (
    <header className="top-bar">
      {(isNarrow || isHidden) && !isRightSide && (
        <IconButton icon={PanelLeft} label={t('Show threads')} keys={KEYS.sidebar} onClick={toggleSidebar}>
          {isNeededElsewhere && <Dot tone="waiting" />}
        </IconButton>
      )}
      {children}
      <div role="status" className="connection">
        {isDown && (
          <p>
            <Dot tone="waiting" pulse />
            {t('Reconnecting…')}{' '}
            <span className="muted">
              {tx('Messages wait here. If the daemon was stopped, run <code>afterturn</code>.')}
            </span>
          </p>
        )}
      </div>
    </header>
  );
}
