// The settings section for agents and accounts: whether each one works, who pays, and the defaults of new threads.
import './accounts.css';
import { ChevronRight, Plus, RotateCw } from 'lucide-react';
import { useState } from 'react';
import type { AgentInfo } from '../../protocol/agents.ts';
import { useAgentChecks } from '../agents/checks.ts';
import { client, onShownMachine, threadList, useMayCall } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { Group, LockNote } from '../settings/Field.tsx';
import { Button } from '../ui/Button.tsx';
import { useAsync } from '../ui/hooks.ts';
import { useStore } from '../ui/store.ts';
import { AccountRow } from './AccountRow.tsx';
import { Defaults } from './Defaults.tsx';
import { addAccount } from './profiles.tsx';

export function Accounts() {
  const { agents, checkOf, checkAgain } = useAgentChecks();
  const [showsAll, setShowsAll] = useState(false);
  const canManage = useMayCall()('addAccount');
  // An agent reports its plan's usage with each turn.
  const lastActivity = useStore(threadList, ({ threads }) => threads?.[0]?.updatedAt);
  const usage = useAsync(() => client.call('getUsage', { days: 1, ...onShownMachine() }), [lastActivity]);

  // An agent that has a row keeps it while it is checked again.
  const [listed] = useState(() => new Set<string>());
  for (const agent of agents)
    if (agent.isProfile || !/missing|checking/.test(checkOf(agent).state)) listed.add(agent.name);
  const present = agents.filter(({ name }) => listed.has(name));
  const others = agents.filter(({ name }) => !listed.has(name));
  const withAccounts = present.filter(({ hasAccounts, isProfile }) => hasAccounts && !isProfile);
  const row = (agent: AgentInfo) => (
    <AccountRow
      key={agent.name}
      {...{ agent, canManage }}
      check={checkOf(agent)}
      limits={usage.value?.limits.filter((limit) => limit.agent === agent.name) ?? []}
    />
  );
  return (
    <>
      <Group
        title={t('Agents and accounts')}
        help={t('Each agent uses its own sign-in. Afterturn stores no key or token.')}
      >
        {present.map(row)}
        {others.length > 0 && (
          <button
            type="button"
            className="account-more muted"
            aria-expanded={showsAll}
            onClick={() => setShowsAll(!showsAll)}
          >
            {others.some((agent) => checkOf(agent).state === 'checking')
              ? t('Looking for other agents…')
              : t('{count, plural, one {# other} other {# others}} not installed', { count: others.length })}
            <ChevronRight className="chevron" />
          </button>
        )}
        {showsAll && others.map(row)}
        <div className="account-actions">
          <Button icon={Plus} disabled={!canManage || !withAccounts.length} onClick={() => addAccount(withAccounts)}>
            {t('Add an account')}
          </Button>
          <Button look="quiet" icon={RotateCw} onClick={checkAgain}>
            {t('Check again')}
          </Button>
          <LockNote path={['agents']} />
        </div>
      </Group>
      <Defaults agents={agents} offered={present} />
    </>
  );
}
