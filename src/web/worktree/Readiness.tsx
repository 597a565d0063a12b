// What a worktree needs before it can run: its dependencies, its setup command, and the project's ignored files.
import { t, tx } from '../language/text.ts';
import { submitted } from '../ui/submitted.ts';
import './readiness.css';
import { ChevronRight, X } from 'lucide-react';
import { useState } from 'react';
import type { Dependencies, Setup, Worktree } from '../../protocol/git.ts';
import { COMMAND_WARNING } from '../../protocol/project-commands.ts';
import type { Readiness } from '../../protocol/worktrees.ts';
import { Output } from '../code/Output.tsx';
import { client } from '../connection/daemon.ts';
import { withApproval } from '../project/approval.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { useSeconds } from '../ui/clock.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { revealed } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { Dot, Problem, type Tone } from '../ui/marks.tsx';
import { Stored } from '../ui/storage.ts';
import { Store, useStore } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';

const STATES: Record<Setup['status'], [string, Tone]> = {
  running: [t('Setting up'), 'running'],
  completed: [t('Setup done'), 'good'],
  failed: [t('Setup failed'), 'bad'],
};
const MAX_NAMED_IN_NOTE = 4;

/** For each project, the ignored files that the user does not want to hear of again. */
const dismissed = new Stored<Record<string, string[]>>('uncopied', {});
/** Counts this page's actions, so that the note and the dialog both load the new state. */
const actions = new Store(0);
const act = (call: Promise<unknown>) => attempt(call.finally(() => actions.set(actions.getState() + 1)));

function runSetup(threadId: string, given?: string): void {
  act(withApproval({ name: 'setup' }, (answer) => client.call('runSetup', { threadId, command: answer || given })));
}

export function ReadinessNote({ threadId, worktree }: { threadId: string; worktree: Worktree }) {
  const { setup, dependencies, project } = worktree;
  const count = useStore(actions);
  const { value } = useAsync(() => client.call('getReadiness', { threadId }), [threadId, setup?.status, count]);
  const hidden = useStore(dismissed)[project] ?? [];
  // A setup command may be about to make these files.
  const names = setup?.status === 'running' ? [] : (value?.uncopied ?? []).filter((name) => !hidden.includes(name));
  const dismiss = () => dismissed.set({ ...dismissed.getState(), [project]: value?.uncopied ?? [] });
  return (
    <>
      <Preparation {...{ threadId, setup, dependencies }} />
      {names.length > 0 && (
        <section className="callout readiness" aria-label={t('Ignored files')}>
          <p>
            {tx(
              'Not copied, because git ignores {count, plural, one {it} other {them}}: {names}{more, plural, =0 {} other { and # more}}',
              {
                count: names.length,
                names: <span className="mono">{names.slice(0, MAX_NAMED_IN_NOTE).map(revealed).join(', ')}</span>,
                more: Math.max(0, names.length - MAX_NAMED_IN_NOTE),
              },
            )}
          </p>
          <div className="choices">
            {names.length <= MAX_NAMED_IN_NOTE && (
              <Button onClick={() => act(client.call('copyIgnoredFiles', { threadId, paths: names }))}>
                {t('Include')}
              </Button>
            )}
            <Button onClick={() => void show(threadId)}>{t('Choose…')}</Button>
            <IconButton icon={X} label={t('Do not mention these again')} onClick={dismiss} />
          </div>
        </section>
      )}
    </>
  );
}

function Preparation({
  threadId,
  setup,
  dependencies,
}: { threadId: string } & Pick<Readiness, 'setup' | 'dependencies'>) {
  if (dependencies?.status === 'cloning')
    return (
      <section className="callout readiness" aria-label={t('Dependencies')}>
        <Dot tone="running" pulse />
        <p>{t('Cloning node_modules from the project')}</p>
        <Button onClick={() => act(client.call('stop', { threadId }))}>{t('Stop setup')}</Button>
      </section>
    );
  const isProposed = dependencies?.status === 'missing' && setup?.status !== 'running';
  return (
    <>
      {setup && <Command threadId={threadId} setup={setup} />}
      {isProposed && (!setup || setup.command !== dependencies.install) && (
        <Proposal threadId={threadId} {...dependencies} />
      )}
    </>
  );
}

function Proposal({ threadId, install, reason }: { threadId: string } & Dependencies) {
  return (
    <section className="callout readiness" aria-label={t('Dependencies')}>
      <p>
        {t('Dependencies are not installed.')} {revealed(reason ?? '')}{' '}
        {install && (
          <>
            {tx('Run <code>{command}</code>?', { command: revealed(install) })}{' '}
            <span className="muted">{COMMAND_WARNING}</span>
          </>
        )}
      </p>
      {install && <Button onClick={() => runSetup(threadId, install)}>{t('Install')}</Button>}
    </section>
  );
}

function Command({ threadId, setup: { command, status } }: { threadId: string; setup: Setup }) {
  const isRunning = status === 'running';
  const [chosen, setChosen] = useState<boolean>();
  const isOpen = chosen ?? status !== 'completed';
  const second = useSeconds(isRunning && isOpen);
  const { value } = useAsync(
    () => (isOpen ? client.call('getSetup', { threadId }) : undefined),
    [isOpen, status, isRunning && second, useStore(actions)],
  );
  const [word, tone] = STATES[status];
  return (
    <section className="code-frame setup-note" aria-label={t('Setup')}>
      <header>
        <button type="button" className="grow" aria-expanded={isOpen} onClick={() => setChosen(!isOpen)}>
          <Dot tone={tone} pulse={isRunning} />
          {word}
          <span className="truncate mono muted">{revealed(command)}</span>
          <ChevronRight className="chevron" />
        </button>
        {isRunning && (
          <Button look="quiet" className="small" onClick={() => act(client.call('stop', { threadId }))}>
            {t('Stop setup')}
          </Button>
        )}
        {status === 'failed' && (
          <Button look="quiet" className="small" onClick={() => runSetup(threadId)}>
            {t('Run again')}
          </Button>
        )}
      </header>
      {value?.output && <Output text={value.output} live />}
    </section>
  );
}

export const show = (threadId: string) => showDialog((close) => <ReadinessDialog {...{ threadId, close }} />);

function ReadinessDialog({ threadId, close }: { threadId: string; close(): void }) {
  const [isBusy, setIsBusy] = useState(false);
  const second = useSeconds(isBusy);
  const { value, error } = useAsync(async () => {
    const loaded = await client.call('getReadiness', { threadId });
    setIsBusy(loaded.setup?.status === 'running' || loaded.dependencies?.status === 'cloning');
    return loaded;
  }, [useStore(actions), isBusy && second]);
  function copy(form: FormData) {
    const paths = form.getAll('path').map(String);
    if (paths.length) act(client.call('copyIgnoredFiles', { threadId, paths, always: form.has('always') }));
  }
  return (
    <Dialog title={t('Worktree setup')} onClose={close}>
      {error && <Problem text={error} />}
      {value && <Preparation threadId={threadId} {...value} />}
      <form onSubmit={submitted((form) => runSetup(threadId, form.get('command')?.toString().trim() || undefined))}>
        <label className="labelled">
          {t('Setup command')}
          <input
            className="field"
            name="command"
            autoCapitalize="off"
            placeholder={value?.setup?.command ?? t("The repository's own")}
          />
        </label>
        <p className="muted">{COMMAND_WARNING}</p>
        <div className="actions">
          <Button type="submit" disabled={isBusy}>
            {t('Run setup')}
          </Button>
        </div>
      </form>
      {!!value?.uncopied.length && (
        <form onSubmit={submitted(copy)}>
          <fieldset className="uncopied">
            <legend>{t('Ignored files of the project that this worktree lacks')}</legend>
            {value.uncopied.map((name) => (
              <label key={name} className="check mono">
                <input type="checkbox" name="path" value={name} />
                {revealed(name)}
              </label>
            ))}
            {value.unlisted > 0 && <p className="muted">{t('And {count} more', { count: value.unlisted })}</p>}
          </fieldset>
          <label className="check">
            <input type="checkbox" name="always" />
            {t('Include them in every new worktree, through .worktreeinclude')}
          </label>
          <div className="actions">
            <Button type="submit">{t('Include chosen')}</Button>
          </div>
        </form>
      )}
    </Dialog>
  );
}
