import './readiness.css';
import { ChevronRight, RotateCw } from 'lucide-react';
import { useEffect, useState } from 'react';
import { accountText } from '../../protocol/account.ts';
import type { AgentInfo } from '../../protocol/agents.ts';
import { agentList } from '../connection/daemon.ts';
import { IconButton } from '../ui/Button.tsx';
import { plural } from '../ui/format.ts';
import { Sentence, Status } from '../ui/marks.tsx';
import { useStore } from '../ui/store.ts';
import { useRealAgents } from './agents.ts';
import { CHECK_STATES, type Check, checkAgents, checks } from './checks.ts';

/** Lists which agents are ready. The instructions for fixing an agent start expanded only for the `chosen` one. */
export function Readiness({ chosen }: { chosen: string }) {
  const agents = useRealAgents();
  const checked = useStore(checks);
  const [showsAll, setShowsAll] = useState(false);
  const names = agents.map(({ name }) => name).join('\n');
  // `agentList` is replaced after a reconnect or a change of machine, and that triggers new checks.
  const list = useStore(agentList);
  useEffect(() => {
    if (list && names) checkAgents(names.split('\n'));
  }, [list, names]);
  if (!agents.length) return null;

  const checkOf = ({ name }: AgentInfo): Check => checked.get(name) ?? { state: 'checking' };
  const others = agents.filter((agent) => agent.name !== chosen && /missing|checking/.test(checkOf(agent).state));
  const isChecking = others.some((agent) => checkOf(agent).state === 'checking');
  const row = (agent: AgentInfo) => (
    <AgentState key={agent.name} label={agent.label} check={checkOf(agent)} isChosen={agent.name === chosen} />
  );
  return (
    <section className="readiness" aria-label="Agents">
      <header>
        <h2 className="grow">Agents</h2>
        <IconButton
          className="small"
          icon={RotateCw}
          label="Check again"
          onClick={() => checkAgents(names.split('\n'), true)}
        />
      </header>
      {agents.filter((agent) => !others.includes(agent)).map(row)}
      {others.length > 0 && (
        <button type="button" className="muted" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {isChecking ? 'Looking for other agents…' : `${plural(others.length, 'other')} not installed`}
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
          Paid by: {accountText(account)}. {account.note}
        </p>
      )}
      <p>{fix ? <Sentence text={fix} /> : <span className="mono">{path}</span>}</p>
    </details>
  );
}
