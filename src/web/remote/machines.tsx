// These hooks and components for other machines are in the first bundle. The dialogs load on demand.
import './remote.css';
import { ChevronDown, Laptop, Server, Unplug } from 'lucide-react';
import { useLayoutEffect, useState } from 'react';
import type { Machine } from '../../protocol/remote.ts';
import { client, shownMachine, threadList, useMachine } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { chosenFolder, chosenMachine } from '../shell/routes.ts';
import { Button } from '../ui/Button.tsx';
import { MenuButton } from '../ui/Menu.tsx';
import { Sentence } from '../ui/marks.tsx';
import { useStore } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';

const NONE: Machine[] = [];

export function useMachines(): Machine[] {
  return useStore(threadList, ({ machines }) => machines ?? NONE);
}

/** A page calls this to set the machine whose agents, folders and files it shows. */
export function useShowMachine(name: string | undefined, isActive = true): void {
  useLayoutEffect(() => {
    if (isActive) shownMachine.set(name);
  }, [name, isActive]);
}

/** Returns the machine on which a new thread starts. If that machine was removed, the choice is reset. */
export function useChosenMachine(): string | undefined {
  const chosen = useStore(chosenMachine);
  const isGone = useStore(threadList, ({ machines }) => machines?.every(({ name }) => name !== chosen));
  useLayoutEffect(() => {
    if (chosen && isGone) choose(undefined);
  }, [chosen, isGone]);
  return chosen;
}

function choose(name: string | undefined): void {
  if (name === chosenMachine.getState()) return;
  chosenFolder.set(undefined);
  chosenMachine.set(name);
}

export function MachineChoice({ chosen }: { chosen?: string }) {
  const machines = useMachines();
  if (!machines.length) return null;
  const entries = () => [
    { label: t('This machine'), checked: !chosen, run: () => choose(undefined) },
    ...machines.map(({ name, state }) => ({
      label: name,
      description: state === 'unreachable' ? t('Unreachable') : undefined,
      checked: name === chosen,
      run: () => choose(name),
    })),
  ];
  return (
    <MenuButton
      className="folder-choice machine-choice"
      icon={chosen ? Server : Laptop}
      label={t('Machine')}
      {...{ entries }}
    >
      <strong className="truncate">{chosen ?? t('This machine')}</strong>
      <ChevronDown />
    </MenuButton>
  );
}

export function MachineBadge({ name }: { name?: string }) {
  if (!name) return null;
  return (
    <span className="badge machine-badge" title={t('On the machine {name}', { name })}>
      <Server />
      <span className="truncate">{name}</span>
    </span>
  );
}

export function TryNow({ name }: { name: string }) {
  const [isTrying, setIsTrying] = useState(false);
  function run() {
    setIsTrying(true);
    attempt(client.call('reconnectMachine', { name }).finally(() => setIsTrying(false)));
  }
  return (
    <Button disabled={isTrying} onClick={run}>
      {t('Try now')}
    </Button>
  );
}

/** Shows a warning if the open page's machine is unreachable. */
export function UnreachableNote() {
  const name = useMachine();
  const machine = useMachines().find((each) => each.name === name);
  if (machine?.state !== 'unreachable') return null;
  return (
    <div className="callout tone-waiting" role="status">
      <Unplug />
      <p>
        <strong>
          {t('{name} is unreachable. Its agents keep running, and your messages wait here.', { name: machine.name })}
        </strong>
        <Sentence text={machine.problem ?? ''} />
      </p>
      <TryNow name={machine.name} />
    </div>
  );
}
