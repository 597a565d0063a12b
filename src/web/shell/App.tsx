import './shell.css';
import {
  Archive,
  Bell,
  ChartColumn,
  GitBranch,
  Keyboard,
  PanelLeft,
  Settings2,
  SquarePen,
  TextSearch,
} from 'lucide-react';
import { useEffect, useLayoutEffect } from 'react';
import { Redirect, Route, Switch, useLocation } from 'wouter';
import { showShortcuts } from '../commands/entries.ts';
import { KEYS } from '../commands/keys.ts';
import { showPalette } from '../commands/Palette.tsx';
import { runShortcut, useCommands } from '../commands/registry.ts';
import { connect, threadList, useConnectivity } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { listenForNotifications, showNotifications } from '../notifications/listen.ts';
import { registerWorker } from '../notifications/worker.ts';
import { startOutbox } from '../outbox/outbox.ts';
import { showSearch } from '../search/Search.tsx';
import { showArchived } from '../sidebar/Archived.tsx';
import { Sidebar } from '../sidebar/Sidebar.tsx';
import { Boundary } from '../ui/Boundary.tsx';
import { Dialog, Dialogs } from '../ui/Dialog.tsx';
import { titleOf } from '../ui/format.ts';
import { useIsNarrow } from '../ui/hooks.ts';
import { preloadMenus } from '../ui/Menu.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { Splitter } from '../ui/Splitter.tsx';
import { useStore } from '../ui/store.ts';
import { Toasts } from '../ui/Toasts.tsx';
import { showWorktrees } from '../worktree/entries.tsx';
import { sidebarHidden, THEMES, theme } from './appearance.ts';
import { FirstPage, Home, preloadPages, SignIn, Threads } from './pages.ts';
import { drawerOpen, openNewThread, openSettings, openUsage, useActiveThread } from './routes.ts';
import { useToggleSidebar } from './TopBar.tsx';

const PRELOAD_AFTER_MS = 1000;
const PREPARE_AFTER_MS = 4000;
const Usage = onDemand(async () => (await import('../usage/Usage.tsx')).Usage, t('Usage'));
const Settings = onDemand(async () => (await import('../settings/Settings.tsx')).Settings, t('Settings'));
const Compare = onDemand(async () => (await import('../review/Compare.tsx')).Compare, t('The comparison'));

/** Fetches what the page will need while the daemon is down. A failure is ignored, as the page works without it. */
function prepareForOutage(): void {
  preloadMenus();
  registerWorker().catch(() => {});
}

export function App() {
  useLayoutEffect(connect, []);
  const isSignedOut = useConnectivity() === 'unauthorized';
  return isSignedOut ? <SignIn problem={t("This browser's sign-in is no longer valid.")} /> : <Shell />;
}

function Shell() {
  const isNarrow = useIsNarrow();
  const isHidden = useStore(sidebarHidden);
  const isDrawerOpen = useStore(drawerOpen);
  const toggleSidebar = useToggleSidebar();
  const [path] = useLocation();

  useLayoutEffect(startOutbox, []);
  useLayoutEffect(listenForNotifications, []);
  useEffect(() => {
    addEventListener('keydown', runShortcut);
    const timers = [setTimeout(preloadPages, PRELOAD_AFTER_MS), setTimeout(prepareForOutage, PREPARE_AFTER_MS)];
    return () => {
      removeEventListener('keydown', runShortcut);
      for (const timer of timers) clearTimeout(timer);
    };
  }, []);
  useCommands([
    { label: t('Command palette'), keys: KEYS.palette, unlisted: true, run: showPalette },
    { label: t('New thread'), icon: SquarePen, keys: KEYS.newThread, run: () => openNewThread() },
    { label: t('Search all threads'), icon: TextSearch, keys: KEYS.search, run: () => showSearch() },
    { label: t('Show or hide the sidebar'), icon: PanelLeft, keys: KEYS.sidebar, run: toggleSidebar },
    { label: t('Archived threads'), icon: Archive, run: showArchived },
    { label: t('Worktrees'), icon: GitBranch, run: showWorktrees },
    { label: t('Notifications'), icon: Bell, run: showNotifications },
    { label: t('Usage'), icon: ChartColumn, run: openUsage },
    { label: t('Settings'), icon: Settings2, run: () => openSettings() },
    { label: t('Keyboard shortcuts'), icon: Keyboard, keys: KEYS.help, run: showShortcuts },
    ...THEMES.map(({ id, label, icon }) => ({ label, icon, run: () => theme.set(id) })),
  ]);

  return (
    <div className="shell">
      <TabTitle />
      {isNarrow && isDrawerOpen ? (
        <Dialog bare title={t('Threads')} className="drawer" onClose={toggleSidebar}>
          <Sidebar />
        </Dialog>
      ) : (
        <Sidebar hidden={isNarrow || isHidden} />
      )}
      {!isNarrow && !isHidden && <Splitter name="sidebar" label={t('Resize the sidebar')} pane="left" />}
      <main>
        <Boundary what={t('This page')} resetOn={path}>
          <Switch>
            <Route path="/threads/:id/*?">{() => <Threads />}</Route>
            <Route path="/compare/:group">{({ group }) => <Compare group={group} />}</Route>
            <Route path="/usage">{() => <Usage />}</Route>
            <Route path="/settings/:section?">{({ section }) => <Settings section={section} />}</Route>
            <Route path="/new">{() => <Home />}</Route>
            <Route path="/">{() => <FirstPage />}</Route>
            <Redirect to="/" replace />
          </Switch>
        </Boundary>
      </main>
      <Dialogs />
      <Toasts />
    </div>
  );
}

function TabTitle() {
  const activeId = useActiveThread();
  const title = useStore(threadList, ({ threads = [] }) => {
    const waiting = threads.filter(({ status }) => status === 'waiting').length;
    const open = threads.find(({ id }) => id === activeId);
    return `${waiting ? `(${waiting}) ` : ''}${open ? `${titleOf(open)} · ` : ''}Afterturn`;
  });
  useEffect(() => {
    document.title = title;
  }, [title]);
  return null;
}
