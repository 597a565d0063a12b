import { RotateCw } from 'lucide-react';
import { useState } from 'react';
import type { AgentCheck, AgentInfo } from '../../protocol/agents.ts';
import { client } from '../session/daemon.ts';
import { IconButton } from '../ui/Button.tsx';
import { useAsync } from '../ui/hooks.ts';
import { Dot, Sentence, type Tone } from '../ui/marks.tsx';
import { useRealAgents } from './agents.ts';

const STATES: Record<AgentCheck['state'], [string, Tone]> = {
  ready: ['Ready', 'good'],
  missing: ['Not installed', 'idle'],
  too_old: ['Too old', 'waiting'],
  signed_out: ['Signed out', 'waiting'],
  broken: ['Does not start', 'bad'],
};

/** A check runs the agent's program, so one that passed is not repeated until the page is loaded again. */
const ready = new Map<string, AgentCheck>();

async function check(agent: string): Promise<AgentCheck> {
  const result = ready.get(agent) ?? (await client.call('checkAgent', { agent }));
  if (result.state === 'ready') ready.set(agent, result);
  return result;
}

/** Which agents are ready. The way to fix one is open for the `chosen` agent, and a click away for the others. */
export function Readiness({ chosen }: { chosen: string }) {
  const agents = useRealAgents();
  const [round, setRound] = useState(0);
  if (!agents.length) return null;
  return (
    <section className="readiness" aria-label="Agents">
      <header>
        <h2 className="grow">Agents</h2>
        <IconButton
          className="small"
          icon={RotateCw}
          label="Check again"
          onClick={() => {
            ready.clear();
            setRound(round + 1);
          }}
        />
      </header>
      {agents.map((agent) => (
        <AgentState key={`${agent.name} ${round}`} agent={agent} isChosen={agent.name === chosen} />
      ))}
    </section>
  );
}

function AgentState({ agent, isChosen }: { agent: AgentInfo; isChosen: boolean }) {
  const { value, error } = useAsync(() => check(agent.name), [agent.name]);
  const [word, tone] = value
    ? STATES[value.state]
    : error
      ? ['Not checked', 'idle' as const]
      : ['Checking…', 'idle' as const];
  const fix = error ?? value?.fix;
  return (
    <details open={isChosen && !!fix}>
      <summary>
        <span className="truncate">{agent.label}</span>
        <span className="muted truncate grow">{value?.version}</span>
        <span className={`status-word toned tone-${tone}`}>
          {tone !== 'idle' && <Dot tone={tone} />}
          {word}
        </span>
      </summary>
      <p>{fix ? <Sentence text={fix} /> : value?.path && <span className="mono">{value.path}</span>}</p>
    </details>
  );
}
