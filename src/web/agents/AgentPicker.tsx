import { Bot, ChevronDown } from 'lucide-react';
import { MenuButton } from '../ui/Menu.tsx';
import { useStore } from '../ui/store.ts';
import { useAgent, useRealAgents } from './agents.ts';
import { CHECK_STATES, checkAgents, checks } from './checks.ts';

interface Props {
  agent: string;
  /** What choosing does, said below the choices. */
  note?: string;
  onChange(agent: string): void;
}

export function AgentPicker({ agent, note, onChange }: Props) {
  const agents = useRealAgents();
  const checked = useStore(checks);
  const chosen = useAgent(agent);
  const problemOf = (name: string) => {
    const state = checked.get(name)?.state ?? 'ready';
    return state === 'ready' ? undefined : CHECK_STATES[state][0];
  };
  const entries = () => [
    ...agents.map(({ name, label }) => ({
      label,
      description: problemOf(name),
      checked: name === agent,
      run: () => onChange(name),
    })),
    ...(note ? [note] : []),
  ];
  const onOpen = () => checked.size === 0 && checkAgents(agents.map(({ name }) => name));
  return (
    <MenuButton className="setting setting-agent" icon={Bot} label="Agent" {...{ entries, onOpen }}>
      <span className="truncate">{chosen.label}</span>
      <ChevronDown />
    </MenuButton>
  );
}
