import './schedules.css';
import { ArrowRightLeft, CalendarClock } from 'lucide-react';
import { useOtherAgents } from '../agents/checks.ts';
import { switchAgent } from '../agents/switch.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { withTrust } from '../trust/trust.tsx';
import { Button } from '../ui/Button.tsx';
import { useMinutes } from '../ui/clock.tsx';
import { MenuButton } from '../ui/Menu.tsx';
import { attempt } from '../ui/Toasts.tsx';
import { askWhen } from './ScheduleDialog.tsx';

/** Offers the two ways to continue after a usage limit: wait until it resets, or switch to another agent. */
export function LimitActions({ resetsAt }: { resetsAt?: number }) {
  const { threadId } = useOpenThread();
  const own = useThread(({ agent }) => agent);
  const cwd = useThread((thread) => thread.cwd);
  const { entriesOf, onOpen } = useOtherAgents(own);
  const now = useMinutes();
  const carryOn = (how: { at?: number; agent?: string; mode?: string | null }) =>
    client.call('carryOn', { threadId, ...how });
  const go = () => attempt(withTrust({ threadId }, () => carryOn({})));
  const goWith = (agent: string) => attempt(switchAgent({ threadId, cwd }, agent, (mode) => carryOn({ agent, mode })));
  const ask = () =>
    attempt(
      askWhen({ title: t('Continue later'), threadId, given: {}, timeOnly: true, save: ({ at }) => carryOn({ at }) }),
    );
  return (
    <div className="carry-on">
      <Button icon={CalendarClock} onClick={resetsAt ? go : ask}>
        {!resetsAt ? t('Continue later') : resetsAt > now ? t('Continue after the limit resets') : t('Continue now')}
      </Button>
      <MenuButton
        look="plain"
        icon={ArrowRightLeft}
        label={t('Continue with another agent')}
        onOpen={onOpen}
        entries={() => [
          t('The new agent gets the conversation so far, and no more permissions than this one.'),
          ...entriesOf(goWith),
        ]}
      >
        {t('Switch agent')}
      </MenuButton>
    </div>
  );
}
