import './side-pane.css';
import { ArrowLeft, X } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { isComposing } from '../commands/keys.ts';
import { t } from '../language/text.ts';
import { activeThread } from '../shell/routes.ts';
import { Boundary } from '../ui/Boundary.tsx';
import { IconButton } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { useIsWide } from '../ui/hooks.ts';
import { useBackToClose } from '../ui/layers.ts';
import { onDemand } from '../ui/on-demand.tsx';
import { Splitter } from '../ui/Splitter.tsx';
import { useStore } from '../ui/store.ts';
import { type Pane, useOpenThread } from './context.ts';
import { threadAt, useIsPaneBeside } from './sides.ts';

const Review = onDemand(async () => (await import('../review/Review.tsx')).Review, t('The changes'));
const Files = onDemand(async () => (await import('../files/Files.tsx')).Files, t('The files'));
const AllActivity = onDemand(async () => (await import('../tasks/TaskDock.tsx')).AllActivity, t('The tasks'));
const TaskDetail = onDemand(async () => (await import('../tasks/TaskDetail.tsx')).TaskDetail, t('The task'));
const Preview = onDemand(async () => (await import('../preview/Preview.tsx')).Preview, t('The preview'));
const TITLES: Record<Pane['kind'], string> = {
  review: t('Changes'),
  files: t('Files'),
  activity: t('Turns and tasks'),
  task: t('Task'),
  preview: t('Preview'),
};

/** Shows the pane beside the thread on a wide screen, and as a dialog over the thread on a narrower one. */
export function SidePane() {
  const { pane } = useOpenThread();
  const shown = useStore(pane);
  const isWide = useIsWide();
  if (!shown) return null;
  if (isWide) return <Beside shown={shown} />;
  return (
    <Dialog bare className={`sheet ${shown.kind}-sheet`} title={TITLES[shown.kind]} onClose={() => pane.set(undefined)}>
      <Content shown={shown} />
    </Dialog>
  );
}

function Beside({ shown }: { shown: Pane }) {
  const { pane } = useOpenThread();
  const fits = useIsPaneBeside();
  useBackToClose(() => pane.set(undefined));
  return (
    <>
      {fits && (
        <Splitter
          name={shown.kind === 'task' ? 'activity' : shown.kind}
          label={t('Resize the side pane')}
          pane="right"
        />
      )}
      <Content shown={shown} covers={!fits} />
    </>
  );
}

function Content({ shown, covers }: { shown: Pane; covers?: boolean }) {
  const { threadId, pane } = useOpenThread();
  const ref = useRef<HTMLElement>(null);
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    return () => {
      if (threadAt(opener) === threadId) opener?.focus({ preventScroll: true });
    };
  }, [threadId]);
  useEffect(() => {
    if (shown && activeThread() === threadId) ref.current?.focus();
  }, [shown, threadId]);
  return (
    <section
      ref={ref}
      className={`side-pane ${shown.kind}-pane ${covers ? 'covers' : ''}`}
      aria-label={TITLES[shown.kind]}
      tabIndex={-1}
      onKeyDown={({ key, nativeEvent }) => key === 'Escape' && !isComposing(nativeEvent) && pane.set(undefined)}
    >
      <header>
        {shown.kind === 'task' && (
          <IconButton
            icon={ArrowLeft}
            label={t('All turns and tasks')}
            onClick={() => pane.set({ kind: 'activity' })}
          />
        )}
        <h2 className="grow">{TITLES[shown.kind]}</h2>
        <IconButton icon={X} label={t('Close')} onClick={() => pane.set(undefined)} />
      </header>
      <Boundary what={t('This pane')} resetOn={shown}>
        {shown.kind === 'task' && <TaskDetail key={shown.taskId} taskId={shown.taskId} />}
        {shown.kind === 'preview' && <Preview request={shown} />}
        {shown.kind === 'activity' && <AllActivity />}
        {shown.kind === 'files' && <Files shown={shown} />}
        {shown.kind === 'review' && <Review of={shown.of} />}
      </Boundary>
    </section>
  );
}
