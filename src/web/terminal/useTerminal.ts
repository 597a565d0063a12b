import { type RefObject, useEffect, useEffectEvent, useState } from 'react';
import { TerminalLink, type TerminalListener } from '../../client/terminal-link.ts';
import { messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { type AgentTerminalPlace, RUN_TERMINAL } from '../../protocol/terminal.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { useIsDark } from '../shell/appearance.ts';
import { createEmulator, type Emulator, fontLoaded } from './emulator.ts';
import { showTerminal } from './shown.ts';
import { takeHeldKeys } from './type-ahead.ts';

type Phase = { is: 'connecting' | 'live' | 'reconnecting' } | { is: 'over'; why: string };

interface Wiring {
  /** A thread's id, or an agent's terminal. */
  owner: string | AgentTerminalPlace;
  name?: string;
  /** When this changes, the emulator attaches again. */
  version?: string;
  box: RefObject<HTMLElement | null>;
  /** Whether the user has just opened the terminal. It returns true only once for each opening. */
  takeOpenIntent(): boolean;
  /** Transforms typed keys before they are sent, as the on-screen Ctrl key needs. */
  translate(keys: string): string;
  exited(): void;
}

/** Creates an emulator in `box` and attaches it to a terminal. `start` opens a new shell after an exit. */
export function useTerminal({ owner, name, version, box, ...wiring }: Wiring) {
  const [emulator, setEmulator] = useState<Emulator>();
  const [phase, setPhase] = useState<Phase>({ is: 'connecting' });
  const [starts, setStarts] = useState(0);
  const isDark = useIsDark();
  const takeOpenIntent = useEffectEvent(wiring.takeOpenIntent);
  const translate = useEffectEvent(wiring.translate);
  const exited = useEffectEvent(wiring.exited);

  useEffect(() => {
    const made = fontLoaded.then(() => (box.current ? createEmulator(box.current) : undefined));
    void made.then(setEmulator);
    return () => void made.then((old) => old?.terminal.dispose());
  }, [box]);
  useEffect(() => emulator?.setDark(isDark), [emulator, isDark]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: `version` and `starts` only make it attach again
  useEffect(() => {
    if (!emulator || !box.current) return;
    const { terminal, fitting } = emulator;
    const isAsked = takeOpenIntent() && name !== RUN_TERMINAL;
    let link: TerminalLink | undefined;
    let isLeft = false;
    setPhase({ is: 'connecting' });
    terminal.reset();
    /** Enters a phase. The buffered keys are sent if the terminal is live, and are dropped if it is not. */
    function settle(next: Phase): void {
      const { keys, wantsFocus } = takeHeldKeys(owner);
      setPhase(next);
      if (next.is === 'live' && keys) link?.type(keys);
      if (next.is !== 'over' && wantsFocus) terminal.focus();
    }
    async function attach(): Promise<void> {
      const { cols, rows } = fitting();
      const size = { cols: Math.min(cols, LIMITS.terminalCells), rows: Math.min(rows, LIMITS.terminalCells) };
      if (isAsked && typeof owner === 'string') await client.call('openTerminal', { threadId: owner, name, ...size });
      if (isAsked && typeof owner !== 'string') await client.call('openAgentTerminal', { ...owner, ...size });
      if (isLeft) return;
      const listener: TerminalListener = {
        size: fitting,
        // The resize is queued behind the output that xterm is still drawing.
        resized: ({ cols, rows }) => terminal.write('', () => terminal.resize(cols, rows)),
        draw: (data, reset, drawn) => terminal.write(reset ? `\x1bc\x1b[?25h${data}` : data, drawn),
        connectivity: (now) => settle({ is: now === 'live' ? now : 'reconnecting' }),
        ended(exitCode) {
          settle({
            is: 'over',
            why: exitCode ? t('The shell ended with code {exitCode}.', { exitCode }) : t('No shell is running.'),
          });
          if (exitCode === 0) exited();
        },
      };
      link = new TerminalLink(client, owner, listener, name);
    }
    attach().catch((error: unknown) => isLeft || settle({ is: 'over', why: messageOf(error) }));
    const typing = terminal.onData((keys) => link?.type(translate(keys)));
    const resizes = new ResizeObserver(() => link?.resize());
    resizes.observe(box.current);
    return () => {
      isLeft = true;
      typing.dispose();
      resizes.disconnect();
      link?.close();
    };
  }, [emulator, owner, name, version, box, starts]);

  function start(): void {
    if (typeof owner === 'string') showTerminal(owner, name, true);
    setStarts(starts + 1);
  }
  return { terminal: emulator?.terminal, phase, start };
}
