import { Ellipsis } from 'lucide-react';
import { accountText } from '../../protocol/account.ts';
import type { AgentInfo } from '../../protocol/agents.ts';
import type { AgentAction } from '../../protocol/terminal.ts';
import type { UsageReport } from '../../protocol/usage.ts';
import { CHECK_STATES, type Check } from '../agents/checks.ts';
import { t } from '../language/text.ts';
import { Row } from '../settings/Field.tsx';
import { Button } from '../ui/Button.tsx';
import { formatTime } from '../ui/format.ts';
import { MenuButton } from '../ui/Menu.tsx';
import { Sentence, Status } from '../ui/marks.tsx';
import { attempt } from '../ui/Toasts.tsx';
import { LimitBar } from '../usage/LimitBar.tsx';
import { openAgentTerminal, removeProfile } from './profiles.tsx';

const ACTIONS: Record<AgentAction, string> = { 'sign-in': t('Sign in'), install: t('Install'), update: t('Update') };
const REMEDIES: Partial<Record<Check['state'], AgentAction>> = {
  signed_out: 'sign-in',
  missing: 'install',
  broken: 'install',
  too_old: 'update',
};

interface Props {
  agent: AgentInfo;
  check: Check;
  limits: UsageReport['limits'];
  canManage: boolean;
}

export function AccountRow({ agent, check: { state, version, account, fix }, limits, canManage }: Props) {
  const { label, actions = [], isProfile } = agent;
  const [word, tone] = CHECK_STATES[state];
  const remedy = canManage ? actions.find((action) => action === REMEDIES[state]) : undefined;
  const entries = [
    ...actions
      .filter((action) => action !== 'install' && action !== remedy && state !== 'missing')
      .map((action) => ({ label: ACTIONS[action], run: () => openAgentTerminal(agent, action) })),
    ...(isProfile ? [{ label: t('Remove…'), danger: true, run: () => attempt(removeProfile(agent)) }] : []),
  ];
  // Where a button does what the advice says, the advice would only repeat it.
  const advice = remedy && state !== 'broken' ? account?.note : (fix ?? account?.note);
  const below = (
    <>
      {advice && (
        <p className="account-note muted">
          <Sentence text={advice} />
        </p>
      )}
      {limits.length > 0 && <PlanUsage limits={limits} />}
      {!limits.length && account?.kind === 'subscription' && (
        <p className="account-note muted">{t('Plan usage appears after its next turn.')}</p>
      )}
    </>
  );
  return (
    <section aria-label={label}>
      <Row label={label} help={[account && accountText(account), version].filter(Boolean).join(' · ')} below={below}>
        <Status word={word} tone={tone} />
        {remedy && (
          <Button className="small" onClick={() => openAgentTerminal(agent, remedy)}>
            {ACTIONS[remedy]}
          </Button>
        )}
        {canManage && entries.length > 0 && (
          <MenuButton
            className="small"
            icon={Ellipsis}
            label={t('More for {label}', { label })}
            entries={() => entries}
          />
        )}
      </Row>
    </section>
  );
}

function PlanUsage({ limits }: Pick<Props, 'limits'>) {
  return (
    <ul className="bare-list account-limits" aria-label={t('Plan usage')}>
      {limits.map(({ name, usedPercent, resetsAt, reportedAt }) => (
        <li key={name}>
          {usedPercent === undefined
            ? name
            : t('{name}: {share, number, percent} used', { name, share: usedPercent / 100 })}
          <LimitBar usedPercent={usedPercent} />
          <span className="muted">
            {resetsAt
              ? t('Resets {reset}. As of {time}.', { reset: formatTime(resetsAt), time: formatTime(reportedAt) })
              : t('As of {time}.', { time: formatTime(reportedAt) })}
          </span>
        </li>
      ))}
    </ul>
  );
}
