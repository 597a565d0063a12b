// Shows how many automatic turns have run, and why they are paused.
import './unattended.css';
import { ArrowRightLeft, Gauge } from 'lucide-react';
import type { Pause } from '../../protocol/unattended.ts';
import { useOtherAgents } from '../agents/checks.ts';
import { switchAgent } from '../agents/switch.ts';
import { client } from '../connection/daemon.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { withTrust } from '../trust/trust.tsx';
import { Button } from '../ui/Button.tsx';
import { formatTime } from '../ui/format.ts';
import { MenuButton } from '../ui/Menu.tsx';
import { Status } from '../ui/marks.tsx';
import { attempt } from '../ui/Toasts.tsx';
import { showLimits } from './LimitsDialog.tsx';

/** What going on allows at each limit. */
const ALLOWS: Record<Pause['limits'][number], string> = {
  turns: 'as many turns again',
  thread_cost: 'the same cost again',
  day_cost: 'the same cost again',
  unknown_cost: 'work of unknown cost',
  reserve: 'use of your share',
  extra_usage: 'paid extra usage',
};

export function Counter() {
  const { threadId } = useOpenThread();
  const unattended = useThread((thread) => thread.unattended);
  const machine = useThread((thread) => thread.machine);
  if (!unattended) return null;
  const { turns, maxTurns, pause } = unattended;
  return (
    <section aria-label="Automatic turns" className="unattended">
      <div className="tray-title">
        <Gauge />
        <h2 className="truncate">
          Automatic turns: {turns} of {maxTurns}
        </h2>
        {pause && <Status word="Paused" tone="waiting" />}
        <Button look="quiet" className="small" onClick={() => attempt(showLimits(threadId, machine))}>
          Limits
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
        {childId && 'A delegated thread is paused. '}
        {reason} {ended}
      </p>
      <p className="muted">
        {fallbackAgent && `It goes on with ${fallbackAgent} once the agent is at rest. `}
        {resumesAt && `It goes on by itself at ${formatTime(resumesAt)}. `}
        Going on now allows {[...new Set(limits.map((kind) => ALLOWS[kind]))].join(' and ')}.
      </p>
      <div>
        <Button look="primary" className="small" onClick={go}>
          Go on
        </Button>
        {limits.every((kind) => kind === 'reserve' || kind === 'extra_usage') && (
          <MenuButton
            look="plain"
            className="small"
            icon={ArrowRightLeft}
            label="Go on with another agent"
            onOpen={onOpen}
            entries={() => entriesOf(goWith)}
          >
            Switch agent
          </MenuButton>
        )}
      </div>
    </div>
  );
}
