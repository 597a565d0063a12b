import './dock.css';
import './heading.css';
import { ArchiveRestore, ChartGantt, Ellipsis } from 'lucide-react';
import { type ReactNode, useEffect, useLayoutEffect, useMemo, useState } from 'react';
import { Link } from 'wouter';
import { type FollowedThread, ThreadFollower } from '../../client/thread-follower.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import { useAgent } from '../agents/agents.ts';
import { KEYS } from '../commands/keys.ts';
import { useCommands } from '../commands/registry.ts';
import { ThreadComposer } from '../composer/ThreadComposer.tsx';
import { client, describeMachine, ThreadMachine, threadList, useShortPath } from '../connection/daemon.ts';
import { runActions } from '../dev-server/actions.ts';
import { RunButton } from '../dev-server/entries.tsx';
import { FilesButton, useFilesAction } from '../files/entries.tsx';
import { RecentRewind } from '../history/entries.tsx';
import { useImportOnFocus } from '../history/useImportOnFocus.ts';
import { t } from '../language/text.ts';
import { useWatching } from '../notifications/listen.ts';
import { outbox } from '../outbox/outbox.ts';
import { PendingMessages } from '../outbox/PendingMessages.tsx';
import { Queue } from '../outbox/Queue.tsx';
import { PreviewButton, usePreviewAction } from '../preview/entries.tsx';
import { MachineBadge, UnreachableNote, useShowMachine } from '../remote/machines.tsx';
import { Requests } from '../requests/Requests.tsx';
import { ChangesButtons } from '../review/entries.tsx';
import { useSchedules } from '../schedules/entries.tsx';
import { activeThread, openNewThread, threadPath, useActiveThread, useShownThreads } from '../shell/routes.ts';
import { TopBar } from '../shell/TopBar.tsx';
import { TerminalButton, TerminalSlot, useTerminalAction } from '../terminal/TerminalSlot.tsx';
import { Timeline } from '../timeline/Timeline.tsx';
import { Boundary } from '../ui/Boundary.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { baseName, projectOf, titleOf } from '../ui/format.ts';
import { reconnects } from '../ui/hooks.ts';
import { MenuButton } from '../ui/Menu.tsx';
import { Problem } from '../ui/marks.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { Store, useStore } from '../ui/store.ts';
import { throttled } from '../ui/throttle.ts';
import { SetupNote } from '../worktree/entries.tsx';
import { FolderNote } from '../worktree/FolderNote.tsx';
import { Announcer } from './Announcer.tsx';
import { threadActions, updateThread } from './actions.tsx';
import { CloseSideButton } from './beside.tsx';
import { type OpenThread, type Pane, ThreadContext, useOpenThread, useThread } from './context.ts';
import { PAGE } from './first-page.ts';
import { keepThread, recentThread } from './recent.ts';
import { SidePane } from './SidePane.tsx';
import { StatusWord } from './status.tsx';
import { useSummary } from './summary.ts';

const Details = onDemand(async () => (await import('./Details.tsx')).Details, t('The details'));

/** Whether a change must show in the next frame. Items and tasks can lag a little; messages and requests cannot. */
function isUrgent({ changes }: FollowedThread): boolean {
  return !changes.length || changes.some(({ kind }) => kind !== 'item' && kind !== 'task');
}

export function ThreadPage({ id }: { id: string }) {
  const [open, setOpen] = useState<OpenThread>();
  useLayoutEffect(() => {
    const { thread, place = {} } = recentThread(id) ?? {};
    const follower = new ThreadFollower(client, id, PAGE, thread);
    setOpen({
      threadId: id,
      follower,
      shown: throttled(follower, isUrgent),
      pane: new Store<Pane | undefined>(undefined),
      place,
    });
    return () => {
      follower.close();
      const last = follower.getState();
      keepThread(id, last.deleted || last.refusal ? undefined : last.thread, place);
    };
  }, [id]);
  if (!open) return null;
  return (
    <ThreadContext value={open}>
      <OnItsMachine>
        <Content />
      </OnItsMachine>
    </ThreadContext>
  );
}

function OnItsMachine({ children }: { children: ReactNode }) {
  const { threadId, shown } = useOpenThread();
  const listed = useStore(threadList, ({ threads }) => threads?.find(({ id }) => id === threadId)?.machine);
  const name = useStore(shown, ({ thread }) => thread?.machine) ?? listed;
  const isActive = useActiveThread() === threadId;
  useShowMachine(name, isActive);
  // The page keeps only the active thread's machine up to date.
  const connection = useStore(reconnects);
  useEffect(() => {
    if (connection && activeThread() !== threadId) describeMachine(name);
  }, [threadId, name, connection]);
  return <ThreadMachine value={useMemo(() => ({ name }), [name])}>{children}</ThreadMachine>;
}

function Content() {
  const { threadId, shown } = useOpenThread();
  const isDeleted = useStore(shown, ({ deleted }) => deleted);
  const refusal = useStore(shown, (state) => state.refusal);
  const isLoaded = useStore(shown, ({ thread }) => !!thread);
  useWatching();
  useImportOnFocus(threadId);
  if (isDeleted) return <Missing threadId={threadId} />;
  return (
    <>
      <div className="page">
        <Header />
        {!isLoaded && (
          <div className="column">
            <UnreachableNote />
            <Problem
              text={
                refusal &&
                t('The daemon refuses to show this thread. Reload, or update Afterturn where it runs. {refusal}', {
                  refusal,
                })
              }
            />
          </div>
        )}
        {isLoaded && (
          <>
            <Timeline />
            <div className="dock column">
              <div className="dock-notes">
                <Boundary what={t('The request')}>
                  <Requests />
                </Boundary>
                <UnreachableNote />
                <ArchivedNote />
                <FolderNote />
                <SetupNote />
                <RecentRewind />
                <div className="tray">
                  <Queue />
                  <DetailsSlot />
                </div>
              </div>
              <ThreadComposer />
            </div>
            <TerminalSlot />
            <Announcer />
          </>
        )}
      </div>
      {isLoaded && <SidePane />}
    </>
  );
}

function Missing({ threadId }: { threadId: string }) {
  const unsent = useStore(outbox).filter((message) => message.threadId === threadId);
  return (
    <div className="page">
      <TopBar>
        <span className="grow" />
        <CloseSideButton />
      </TopBar>
      <div className="empty">
        <h1>{t('There is no such thread')}</h1>
        <p>{t('It was deleted, or this link is for another daemon.')}</p>
        <Button onClick={() => openNewThread()}>{t('New thread')}</Button>
      </div>
      <div className="column">
        <div className="tray">
          <PendingMessages messages={unsent} orphaned />
        </div>
      </div>
    </div>
  );
}

function Header() {
  const thread = useSummary();
  return (
    <TopBar>
      {thread ? <HeaderContent thread={thread} /> : <span className="grow" />}
      <CloseSideButton />
    </TopBar>
  );
}

function HeaderContent({ thread }: { thread: ThreadSummary }) {
  const { pane } = useOpenThread();
  // The thread's actions depend on what else is on screen.
  useShownThreads();
  const isPaneOpen = useStore(pane, (shown) => shown?.kind === 'activity' || shown?.kind === 'task');
  const { label, scripted } = useAgent(thread.agent);
  const shortPath = useShortPath();
  const filesAction = useFilesAction();
  const terminalAction = useTerminalAction();
  const previewAction = usePreviewAction();
  const togglePane = () => pane.set(isPaneOpen ? undefined : { kind: 'activity' });

  useCommands([
    { label: t('Turns and tasks'), icon: ChartGantt, keys: KEYS.activity, run: togglePane },
    ...threadActions(thread),
  ]);

  return (
    <>
      <div className="thread-heading">
        <h1 className="truncate">{titleOf(thread)}</h1>
        <div>
          <span className="truncate muted" title={shortPath(thread.cwd)}>
            {baseName(projectOf(thread))}
            {!scripted && ` · ${label}`}
            {thread.worktree && ` · ${thread.worktree.branch}`}
          </span>
          <MachineBadge name={thread.machine} />
          {thread.parentId && (
            <Link className="badge" href={threadPath(thread.parentId)} title={t('Open the thread that delegated this')}>
              {t('Delegated')}
            </Link>
          )}
          {scripted && (
            <span className="badge" title={t("The model's replies come from a script")}>
              {t('Scripted')}
            </span>
          )}
          <StatusWord thread={thread} />
        </div>
      </div>
      <ChangesButtons thread={thread} />
      <span className="in-thread-menu">
        <RunButton thread={thread} />
        <PreviewButton />
        <FilesButton />
        <TerminalButton />
      </span>
      <IconButton
        icon={ChartGantt}
        label={t('Turns and tasks')}
        keys={KEYS.activity}
        aria-pressed={isPaneOpen}
        onClick={togglePane}
      />
      <MenuButton
        icon={Ellipsis}
        label={t('Thread actions')}
        entries={() => [...runActions(thread), previewAction, filesAction, terminalAction, ...threadActions(thread)]}
      />
    </>
  );
}

/** Most threads have no details, and never load the code for them. */
function DetailsSlot() {
  const thread = useSummary();
  const schedules = useSchedules();
  const hasTasks = useThread(({ tasks }) => tasks.length > 0);
  if (!thread) return null;
  const { worktree, pullRequest, devServer, ports, check, goal, unattended } = thread;
  const parts = [worktree, pullRequest, devServer, ports, check, goal, unattended, hasTasks, schedules.length];
  return parts.some(Boolean) && <Details {...{ thread, schedules }} />;
}

function ArchivedNote() {
  const { threadId } = useOpenThread();
  if (!useThread(({ archived }) => archived)) return null;
  return (
    <div className="callout">
      <p>{t('This thread is archived.')}</p>
      <Button icon={ArchiveRestore} onClick={() => updateThread(threadId, { archived: false })}>
        {t('Restore')}
      </Button>
    </div>
  );
}
