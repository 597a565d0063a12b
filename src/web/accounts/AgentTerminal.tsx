// A shell with one of an agent's own commands typed. The user reads it and presses Enter.
import '../terminal/terminal.css';
import { WebLinksAddon } from '@xterm/addon-web-links';
import { useEffect, useRef } from 'react';
import type { AgentAction, AgentTerminalPlace } from '../../protocol/terminal.ts';
import { checkAgents } from '../agents/checks.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { KeyRow, useControlKey } from '../terminal/KeyRow.tsx';
import { useTerminal } from '../terminal/useTerminal.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { isTouchScreen } from '../ui/hooks.ts';
import { Problem } from '../ui/marks.tsx';
import { toast } from '../ui/Toasts.tsx';

const TITLES: Record<AgentAction, (label: string) => string> = {
  'sign-in': (label) => t('Sign in to {label}', { label }),
  install: (label) => t('Install {label}', { label }),
  update: (label) => t('Update {label}', { label }),
};

/** A command that is still running when the dialog closes goes on, unless the user chose to end it. */
export async function showAgentTerminal(place: AgentTerminalPlace, label: string): Promise<void> {
  const ends = await showDialog<true>((close) => <AgentTerminal {...{ place, label, close }} />);
  const { open } = await client.call('closeAgentTerminal', { ...place, ifIdle: !ends });
  if (open) toast(t('The command is still running. The same button shows it again.'));
  checkAgents([place.agent], true);
}

function AgentTerminal({
  place,
  label,
  close,
}: {
  place: AgentTerminalPlace;
  label: string;
  close(ends?: true): void;
}) {
  const box = useRef<HTMLDivElement>(null);
  const { translate, ...control } = useControlKey();
  const { terminal, phase } = useTerminal({
    owner: place,
    box,
    takeOpenIntent: () => true,
    translate,
    exited: () => close(),
  });
  useEffect(() => {
    terminal?.loadAddon(new WebLinksAddon((_, url) => window.open(url, '_blank', 'noopener,noreferrer')));
    terminal?.focus();
  }, [terminal]);
  return (
    <Dialog title={TITLES[place.action](label)} className="agent-terminal" onClose={() => close()}>
      <p>
        {place.action === 'sign-in'
          ? t("Press Enter to run the agent's own command. If it does not ask you to sign in, type /login.")
          : t("Press Enter to run the agent's own command.")}
      </p>
      <div className="agent-terminal-screen">
        <div ref={box} className="terminal-box" />
        {terminal && phase.is !== 'over' && isTouchScreen() && <KeyRow terminal={terminal} {...control} />}
      </div>
      {phase.is === 'over' && <Problem text={phase.why} />}
      <div className="actions">
        <span className="grow muted" role="status">
          {(phase.is === 'connecting' || phase.is === 'reconnecting') && t('Connecting…')}
        </span>
        <Button onClick={() => close(true)}>{t('End the shell')}</Button>
        <Button look="primary" onClick={() => close()}>
          {t('Done')}
        </Button>
      </div>
    </Dialog>
  );
}
