import { Bot, ChevronDown } from 'lucide-react';
import { t } from '../language/text.ts';
import { MenuButton } from '../ui/Menu.tsx';
import { useAgent } from './agents.ts';
import { useOtherAgents } from './checks.ts';

interface Props {
  agent: string;
  /** A line below the choices that explains what choosing an agent does. */
  note?: string;
  onChange(agent: string): void;
}

export function AgentPicker({ agent, note, onChange }: Props) {
  const chosen = useAgent(agent);
  const { entriesOf, problem, onOpen } = useOtherAgents(agent);
  const entries = () => [
    { label: chosen.label, description: problem, checked: true, run() {} },
    ...entriesOf(onChange).map((entry) => (typeof entry === 'string' ? entry : { ...entry, checked: false })),
    ...(note ? [note] : []),
  ];
  return (
    <MenuButton className="setting setting-agent" icon={Bot} label={t('Agent')} {...{ entries, onOpen }}>
      <span className="truncate">{chosen.label}</span>
      <ChevronDown />
    </MenuButton>
  );
}
