import './details.css';
import { Archive, ChevronUp, GitMerge } from 'lucide-react';
import type { ThreadSummary } from '../../protocol/records.ts';
import type { Schedule } from '../../protocol/schedules.ts';
import { ServerSlot } from '../dev-server/entries.tsx';
import { t } from '../language/text.ts';
import { BranchNote } from '../merge/entries.tsx';
import { openMerge } from '../merge/open.ts';
import { useBranchStanding } from '../merge/standing.ts';
import { PullRequestLink } from '../pull-request/PullRequestLink.tsx';
import { ScheduleList } from '../schedules/entries.tsx';
import { TaskDock, useCurrentTasks } from '../tasks/TaskDock.tsx';
import { AimsSlot } from '../triggers/entries.tsx';
import { Button } from '../ui/Button.tsx';
import { Stored } from '../ui/storage.ts';
import { useStore } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';
import { CounterSlot } from '../unattended/entries.tsx';
import { archive } from './actions.tsx';
import { aimFact, branchFact, counterFact, type Fact, schedulesFact, serverFact, tasksFact } from './facts.ts';

const detailsOpen = new Stored('detailsOpen', false);

/** Sums up the thread's branch, servers, check, tasks and schedules in one line, which opens to a row for each. */
export function Details({ thread, schedules }: { thread: ThreadSummary; schedules: Schedule[] }) {
  const isOpen = useStore(detailsOpen);
  const standing = useBranchStanding(thread);
  const facts = {
    branch: branchFact(thread, standing),
    server: serverFact(thread),
    aim: aimFact(thread),
    counter: counterFact(thread),
    tasks: tasksFact(useCurrentTasks().tasks),
    schedules: schedulesFact(schedules),
  };
  const hasRow = (fact?: Fact) => isOpen || !!fact?.needsUser;
  const folded = Object.entries(facts).flatMap(([name, fact]) => (fact && !fact.needsUser ? { name, ...fact } : []));
  const { pullRequest } = thread;
  // The next step must not be hidden in a folded row. With a pull request, that step is on the forge.
  const isAtRest = !standing.isUnderWay && (thread.status === 'idle' || thread.agentAtRest);
  const offersMerge = facts.branch && !hasRow(facts.branch) && standing.hasWork && isAtRest && !pullRequest;
  const { state, uncommitted } = thread.branchStatus ?? {};
  const isFinished = state === 'merged' ? !hasRow(facts.branch) : pullRequest?.state === 'merged' && !uncommitted;
  const offersArchive = facts.branch && isFinished && isAtRest;
  const count = folded.length + [pullRequest, offersMerge, offersArchive].filter(Boolean).length;
  return (
    <>
      {/* This row is mounted while it is folded too, because it has the daemon work out how the branch stands. */}
      <div className="branch-row" hidden={!hasRow(facts.branch)}>
        <BranchNote />
      </div>
      {hasRow(facts.server) && <ServerSlot />}
      {hasRow(facts.aim) && <AimsSlot />}
      {hasRow(facts.counter) && <CounterSlot />}
      {hasRow(facts.tasks) && <TaskDock />}
      {facts.schedules && hasRow(facts.schedules) && <ScheduleList schedules={schedules} />}
      {(folded.length > 0 || pullRequest) && (
        <div className="details-line" data-facts={Math.min(count, 5)}>
          {folded.length > 0 && (
            <button type="button" aria-expanded={isOpen} onClick={() => detailsOpen.set(!isOpen)}>
              <ChevronUp className="details-chevron" />
              {isOpen ? (
                t('Hide details')
              ) : (
                <>
                  <span className="sr-only">{t('Details:')}</span>
                  {folded.map(({ name, icon: Icon, text, short = text, tone }) => (
                    <span key={name} className={`fact ${tone ? `tone-${tone}` : ''}`} title={text}>
                      <Icon />
                      <span className="fact-text truncate">{text}</span>
                      <span className="fact-short truncate" aria-hidden>
                        {short}
                      </span>
                    </span>
                  ))}
                </>
              )}
            </button>
          )}
          {pullRequest && <PullRequestLink pullRequest={pullRequest} />}
          {offersMerge && (
            <Button className="small" icon={GitMerge} onClick={() => openMerge(thread)}>
              {t('Merge…')}
            </Button>
          )}
          {offersArchive && (
            <Button className="small" icon={Archive} onClick={() => attempt(archive(thread))}>
              {t('Archive')}
            </Button>
          )}
        </div>
      )}
    </>
  );
}
