import './readiness.css';
import { ChevronRight, RotateCw } from 'lucide-react';
import { useState } from 'react';
import { accountText } from '../../protocol/account.ts';
import type { AgentInfo } from '../../protocol/agents.ts';
import { t } from '../language/text.ts';
import { IconButton } from '../ui/Button.tsx';
import { Sentence, Status } from '../ui/marks.tsx';
import { CHECK_STATES, type Check, useAgentChecks } from './checks.ts';

/** Lists which agents are ready. The instructions for fixing an agent start expanded only for the `chosen` one. */
export function Readiness({ chosen }: { chosen: string }) {
  const { agents, checkOf, checkAgain } = useAgentChecks();
  const [showsAll, setShowsAll] = useState(false);
  if (!agents.length) return null;

  const others = agents.filter((agent) => agent.name !== chosen && /missing|checking/.test(checkOf(agent).state));
  const isChecking = others.some((agent) => checkOf(agent).state === 'checking');
  const row = (agent: AgentInfo) => (
    <AgentState key={agent.name} label={agent.label} check={checkOf(agent)} isChosen={agent.name === chosen} />
  );
  return (
    <section className="agent-readiness" aria-label={t('Agents')}>
      <header>
        <h2 className="grow">{t('Agents')}</h2>
        <IconButton className="small" icon={RotateCw} label={t('Check again')} onClick={checkAgain} />
      </header>
      {agents.filter((agent) => !others.includes(agent)).map(row)}
      {others.length > 0 && (
        <button type="button" className="muted" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {isChecking
            ? t('Looking for other agents…')
            : t('{count, plural, one {# other} other {# others}} not installed', { count: others.length })}
          <ChevronRight className="chevron" />
        </button>
      )}
      {showsAll && others.map(row)}
    </section>
  );
}

function AgentState({
  label,
  check: { state, version, path, fix, account },
  isChosen,
}: {
  label: string;
  check: Check;
  isChosen: boolean;
}) {
  const [word, tone] = CHECK_STATES[state];
  return (
    <details open={isChosen && !!fix}>
      <summary>
        <span className="truncate">{label}</span>
        <span className="muted truncate grow">{[version, account?.label].filter(Boolean).join(' · ')}</span>
        <Status word={word} tone={tone} />
      </summary>
      {account && (
        <p>
          {t('Paid by: {account}.', { account: accountText(account) })} {account.note}
        </p>
      )}
      <p>{fix ? <Sentence text={fix} /> : <span className="mono">{path}</span>}</p>
    </details>
  );
}
