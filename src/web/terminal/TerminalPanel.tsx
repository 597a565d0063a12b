import './terminal.css';
import { Maximize2, Minimize2, Plus, Trash2, X } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { RUN_TERMINAL } from '../../protocol/terminal.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { isTouchScreen, useIsNarrow } from '../ui/hooks.ts';
import { useBackToClose } from '../ui/layers.ts';
import { Splitter } from '../ui/Splitter.tsx';
import { attempt } from '../ui/Toasts.tsx';
import { KeyRow, useControlKey } from './KeyRow.tsx';
import { showTerminal } from './shown.ts';
import { useTerminal } from './useTerminal.ts';
import { useTerminalTabs } from './useTerminalTabs.ts';
import { useThreadLinks } from './useThreadLinks.ts';

const NOTES = { connecting: t('Connecting…'), reconnecting: t('Reconnecting…'), live: '', over: '' };

export function TerminalPanel({
  threadId,
  takeOpenIntent,
  hide,
}: {
  threadId: string;
  takeOpenIntent(): boolean;
  hide(): void;
}) {
  const box = useRef<HTMLDivElement>(null);
  const isNarrow = useIsNarrow();
  const [isEnlarged, setIsEnlarged] = useState(false);
  useBackToClose(hide, isNarrow || isEnlarged);
  const { translate, ...control } = useControlKey();
  const { name, names, version, add, leave } = useTerminalTabs(threadId, hide);
  const isRun = name === RUN_TERMINAL;
  const { terminal, phase, start } = useTerminal({
    owner: threadId,
    name,
    version,
    box,
    takeOpenIntent,
    translate,
    exited: leave,
  });
  useThreadLinks(terminal);
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    return () => {
      if (document.activeElement === document.body) opener?.focus({ preventScroll: true });
    };
  }, []);

  return (
    <>
      {!isNarrow && !isEnlarged && <Splitter name="terminal" label={t('Resize the terminal')} pane="below" scales />}
      <section className={`terminal-panel ${isNarrow || isEnlarged ? 'whole' : ''}`} aria-label={t('Terminal')}>
        <header>
          <h2>{t('Terminal')}</h2>
          {(names.length > 1 || isRun) && (
            <div className="terminal-tabs">
              {names.map((one) => (
                <Button
                  key={one}
                  look="quiet"
                  className="small"
                  aria-label={one === RUN_TERMINAL ? undefined : t('Terminal {one}', { one })}
                  aria-pressed={one === name}
                  onClick={() => showTerminal(threadId, one)}
                >
                  {one === RUN_TERMINAL ? t('Dev server') : one}
                </Button>
              ))}
            </div>
          )}
          <IconButton icon={Plus} label={t('New terminal')} onClick={add} />
          <span className="grow muted" role="status">
            {NOTES[phase.is]}
          </span>
          {phase.is === 'live' && !isRun && (
            <IconButton
              icon={Trash2}
              label={t('End the shell and its programs')}
              onClick={() => attempt(client.call('closeTerminal', { threadId, name }).then(leave))}
            />
          )}
          {!isNarrow && (
            <IconButton
              icon={isEnlarged ? Minimize2 : Maximize2}
              label={isEnlarged ? t('Shrink the terminal') : t('Enlarge the terminal')}
              onClick={() => {
                setIsEnlarged(!isEnlarged);
                terminal?.focus();
              }}
            />
          )}
          <IconButton icon={X} label={t('Hide the terminal')} onClick={hide} />
        </header>
        <div ref={box} className="terminal-box" />
        {phase.is === 'over' && (
          <div className="callout" role="alert">
            <p>{isRun ? t('The dev server is not running.') : phase.why}</p>
            {!isRun && <Button onClick={start}>{t('Start a shell')}</Button>}
          </div>
        )}
        {terminal && phase.is !== 'over' && isTouchScreen() && <KeyRow terminal={terminal} {...control} />}
      </section>
    </>
  );
}
