import './worktree.css';
import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import type { Setup } from '../../protocol/git.ts';
import { Output } from '../code/Output.tsx';
import { client } from '../connection/daemon.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { Button } from '../ui/Button.tsx';
import { useSeconds } from '../ui/clock.tsx';
import { revealed } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { Dot, type Tone } from '../ui/marks.tsx';
import { attempt } from '../ui/Toasts.tsx';

const STATES: Record<Setup['status'], [string, Tone]> = {
  running: ['Setting up', 'running'],
  completed: ['Setup done', 'good'],
  failed: ['Setup failed', 'bad'],
};

/** Shows the worktree's setup command and its output, until the thread has a second turn. */
export function SetupNote() {
  const setup = useThread(({ worktree, turns, hasEarlierTurns }) =>
    turns.length > 1 || hasEarlierTurns ? undefined : worktree?.setup,
  );
  return setup ? <Note setup={setup} /> : null;
}

function Note({ setup: { command, status } }: { setup: Setup }) {
  const { threadId } = useOpenThread();
  const isRunning = status === 'running';
  const [chosen, setChosen] = useState<boolean>();
  const isOpen = chosen ?? status !== 'completed';
  const second = useSeconds(isRunning && isOpen);
  const { value } = useAsync(
    () => (isOpen ? client.call('getSetup', { threadId }) : undefined),
    [isOpen, status, isRunning && second],
  );
  const [word, tone] = STATES[status];
  return (
    <section className="code-frame setup-note" aria-label="Setup">
      <header>
        <button type="button" className="grow" aria-expanded={isOpen} onClick={() => setChosen(!isOpen)}>
          <Dot tone={tone} pulse={isRunning} />
          {word}
          <span className="truncate mono muted">{revealed(command)}</span>
          <ChevronRight className="chevron" />
        </button>
        {isRunning && (
          <Button look="quiet" className="small" onClick={() => attempt(client.call('stop', { threadId }))}>
            Stop setup
          </Button>
        )}
      </header>
      {value?.output && <Output text={value.output} live />}
    </section>
  );
}
