// Shows what the agent is working towards: the thread's check, and the agent's own goal.
import './triggers.css';
import { CircleStop, ListChecks, type LucideIcon, Target } from 'lucide-react';
import type { ReactNode } from 'react';
import { isChecking } from '../../protocol/changes.ts';
import type { Check, Goal } from '../../protocol/triggers.ts';
import { client } from '../connection/daemon.ts';
import { fromDaemon } from '../language/daemon-text.ts';
import { t, tx } from '../language/text.ts';
import { submit } from '../outbox/outbox.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Sentence, Status, type Tone } from '../ui/marks.tsx';
import { attempt } from '../ui/Toasts.tsx';

const STATES: Record<Check['state'] | Goal['state'], [string, Tone]> = {
  working: [t('Working'), 'running'],
  checking: [t('Checking'), 'running'],
  paused: [t('Paused'), 'waiting'],
  passed: [t('Passed'), 'good'],
  reached: [t('Reached'), 'good'],
  gave_up: [t('Gave up'), 'bad'],
  stopped: [t('Stopped'), 'idle'],
};

export function Aims() {
  const check = useThread((thread) => thread.check);
  const goal = useThread((thread) => thread.goal);
  return (
    <>
      {check && check.state !== 'stopped' && <CheckRow check={check} />}
      {goal && (
        <Row label={t('Goal')} icon={Target} title={goal.objective} state={goal.state} note={goal.lastResult}>
          {goal.round && <span className="muted figure">{t('Round {round}', { round: goal.round })}</span>}
        </Row>
      )}
    </>
  );
}

function CheckRow({ check }: { check: Check }) {
  const { threadId, pane } = useOpenThread();
  const { id: taskId, command, round, maxRounds, state, lastResult, reason } = check;
  const hasQueue = useThread(({ queue }) => queue.length > 0);
  const failure =
    lastResult && lastResult !== 'passed'
      ? t('The last check {result}.', { result: fromDaemon(lastResult) })
      : undefined;
  const text = t('Keep working until the check passes.');
  const again = () => submit({ threadId, text, check: { command, rounds: maxRounds } });
  const stop = () => attempt(client.call('stopTask', { threadId, taskId }));
  return (
    <Row label={t('Check')} icon={ListChecks} title={<code>{command}</code>} state={state} note={reason ?? failure}>
      <span className="muted figure">{t('Round {round} of {maxRounds}', { round, maxRounds })}</span>
      {lastResult && (
        <Button look="quiet" className="small" onClick={() => pane.set({ kind: 'task', taskId })}>
          {t('Output')}
        </Button>
      )}
      {(state === 'gave_up' || state === 'paused') && !hasQueue && (
        <Button className="small" onClick={again}>
          {t('Keep going')}
        </Button>
      )}
      {(isChecking({ check }) || state === 'paused') && (
        <IconButton className="small" icon={CircleStop} label={t('Stop the check')} onClick={stop} />
      )}
    </Row>
  );
}

interface RowProps {
  label: string;
  icon: LucideIcon;
  title: ReactNode;
  state: keyof typeof STATES;
  note?: string;
  children: ReactNode;
}

function Row({ label, icon: Icon, title, state, note, children }: RowProps) {
  const [word, tone] = STATES[state];
  return (
    <section aria-label={label} className="aim">
      <div className="tray-title">
        <Icon />
        <h2 className="truncate">{tx('{label}: {title}', { label, title })}</h2>
        <Status word={word} tone={tone} />
        {children}
      </div>
      {note && (
        <p className="muted">
          <Sentence text={note} hasLinks={false} />
        </p>
      )}
    </section>
  );
}
