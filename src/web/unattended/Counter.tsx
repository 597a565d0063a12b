// Shows how many automatic turns have run, and why they are paused.
import './unattended.css';
import { ArrowRightLeft, Gauge } from 'lucide-react';
import type { Pause } from '../../protocol/unattended.ts';
import { useOtherAgents } from '../agents/checks.ts';
import { switchAgent } from '../agents/switch.ts';
import { client } from '../connection/daemon.ts';
import { fromDaemon } from '../language/daemon-text.ts';
import { t } from '../language/text.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { withTrust } from '../trust/trust.tsx';
import { Button } from '../ui/Button.tsx';
import { formatList, formatTime } from '../ui/format.ts';
import { MenuButton } from '../ui/Menu.tsx';
import { Status } from '../ui/marks.tsx';
import { attempt } from '../ui/Toasts.tsx';
import { showLimits } from './LimitsDialog.tsx';

/** What going on allows at each limit. */
const ALLOWS: Record<Pause['limits'][number], string> = {
  turns: t('as many turns again'),
  thread_cost: t('the same cost again'),
  day_cost: t('the same cost again'),
  unknown_cost: t('work of unknown cost'),
  reserve: t('use of your share'),
  extra_usage: t('paid extra usage'),
};

export function Counter() {
  const { threadId } = useOpenThread();
  const unattended = useThread((thread) => thread.unattended);
  const machine = useThread((thread) => thread.machine);
  if (!unattended) return null;
  const { turns, maxTurns, pause } = unattended;
  return (
    <section aria-label={t('Automatic turns')} className="unattended">
      <div className="tray-title">
        <Gauge />
        <h2 className="truncate">{t('Automatic turns: {turns} of {maxTurns}', { turns, maxTurns })}</h2>
        {pause && <Status word={t('Paused')} tone="waiting" />}
        <Button look="quiet" className="small" onClick={() => attempt(showLimits(threadId, machine))}>
          {t('Limits')}
        </Button>
      </div>
      {pause && <Paused pause={pause} />}
    </section>
  );
}

function Paused({ pause }: { pause: Pause }) {
  const { threadId } = useOpenThread();
  const cwd = useThread((thread) => thread.cwd);
  const { id: pauseId, reason, ended, limits, resumesAt, fallbackAgent, childId } = pause;
  const { entriesOf, onOpen } = useOtherAgents(pause.agent);
  const go = () => attempt(withTrust({ threadId }, () => client.call('goOn', { threadId, pauseId })));
  const goWith = (agent: string) =>
    attempt(
      switchAgent({ threadId: childId ?? threadId, cwd }, agent, (mode) =>
        client.call('goOn', { threadId, pauseId, agent, mode }),
      ),
    );
  return (
    <div className="unattended-pause">
      <p>
        {childId && `${t('A delegated thread is paused.')} `}
        {fromDaemon(reason)} {ended && fromDaemon(ended)}
      </p>
      <p className="muted">
        {fallbackAgent && `${t('It goes on with {agent} once the agent is at rest.', { agent: fallbackAgent })} `}
        {resumesAt && `${t('It goes on by itself at {time}.', { time: formatTime(resumesAt) })} `}
        {t('Going on now allows {what}.', {
          what: formatList([...new Set(limits.map((kind) => ALLOWS[kind]))], 'and'),
        })}
      </p>
      <div>
        <Button look="primary" className="small" onClick={go}>
          {t('Go on')}
        </Button>
        {limits.every((kind) => kind === 'reserve' || kind === 'extra_usage') && (
          <MenuButton
            look="plain"
            className="small"
            icon={ArrowRightLeft}
            label={t('Go on with another agent')}
            onOpen={onOpen}
            entries={() => entriesOf(goWith)}
          >
            {t('Switch agent')}
          </MenuButton>
        )}
      </div>
    </div>
  );
}
