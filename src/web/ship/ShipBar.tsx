import './ship.css';
import { ArrowUp, GitBranch, GitCommitHorizontal, GitPullRequest } from 'lucide-react';
import { type FormEvent, type ReactNode, useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import { Output } from '../code/Output.tsx';
import { client } from '../session/daemon.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { withTrust } from '../trust/trust.tsx';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { plural, revealed } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { toggled } from '../ui/store.ts';
import { toast } from '../ui/Toasts.tsx';

interface Step {
  threadId: string;
  close(): void;
}

/** Past this, a commit takes all changes. */
const MOST_TO_CHOOSE_FROM = 500;

export function ShipBar({ stamp, onChange }: { stamp: string; onChange(): void }) {
  const { threadId } = useOpenThread();
  const cwd = useThread((thread) => thread.cwd);
  const machine = useThread((thread) => thread.machine);
  const title = useThread((thread) => thread.title);
  const hasOpen = useThread(({ pullRequest }) => pullRequest?.state === 'open' || pullRequest?.state === 'draft');
  // Where git is off, the diff above says why.
  const { value: state } = useAsync(() => client.call('getRepository', { cwd, machine }), [cwd, stamp]);
  // The agent, or the user, may have opened one with gh itself.
  const mayHaveOne = !!state?.isPushed && !hasOpen;
  useAsync(() => (mayHaveOne ? client.call('refreshPullRequest', { threadId }) : undefined), [mayHaveOne]);
  if (!state) return null;
  const { branch, remote, unpushed, isPushed } = state;
  const open = (render: (step: Step) => ReactNode) => () =>
    showDialog((close) => render({ threadId, close })).then(onChange);
  const lack = !branch ? 'No branch is checked out' : !remote ? 'The repository has no remote' : undefined;

  const pushDialog = ({ close }: Step) => (
    <Form
      title="Push"
      verb="Push"
      {...{ threadId, close }}
      run={() => client.call('push', { threadId }).then(() => toast(`Pushed ${branch}.`))}
    >
      <p>
        Push {unpushed > 0 && `${plural(unpushed, 'commit')} of `}
        <code>{branch}</code> to <code>{remote}</code>.
      </p>
    </Form>
  );
  return (
    <>
      <span className="grow ship-branch muted">
        <GitBranch />
        <span className="truncate">{branch ?? 'No branch'}</span>
      </span>
      <div className="actions">
        <Button icon={GitCommitHorizontal} onClick={open((step) => <Commit {...step} />)}>
          Commit
        </Button>
        <Button icon={ArrowUp} title={lack} disabled={!!lack || (isPushed && !unpushed)} onClick={open(pushDialog)}>
          Push{remote && unpushed > 0 && ` ${unpushed}`}
        </Button>
        {!hasOpen && (
          <Button
            icon={GitPullRequest}
            title={lack}
            disabled={!!lack}
            onClick={open((step) => <PullRequest {...step} {...{ title, branch }} />)}
          >
            Pull request
          </Button>
        )}
      </div>
    </>
  );
}

interface FormProps extends Step {
  title: string;
  verb: string;
  disabled?: boolean;
  run(field: (name: string) => string | undefined): Promise<unknown>;
  children: ReactNode;
}

/** A failure keeps what was typed, and shows git's or gh's own words. */
function Form({ threadId, close, title, verb, disabled, run, children }: FormProps) {
  const [{ isWorking, failure }, setState] = useState<{ isWorking?: boolean; failure?: string }>({});
  function onSubmit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    setState({ isWorking: true });
    withTrust({ threadId }, () => run((name) => form.get(name)?.toString().trim() || undefined)).then(
      () => close(),
      (error) => setState({ failure: messageOf(error) }),
    );
  }
  return (
    <Dialog title={title} className="wide-dialog" onClose={close}>
      <form onSubmit={onSubmit}>
        {children}
        {failure && (
          <div role="alert" className="code-frame ship-failure">
            <Output text={failure} live={false} />
          </div>
        )}
        <div className="actions">
          <Button onClick={() => close()}>{isWorking ? 'Close' : 'Cancel'}</Button>
          <Button look="primary" type="submit" disabled={isWorking || disabled}>
            {isWorking ? 'Working…' : verb}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

function Commit(step: Step) {
  const { threadId } = step;
  const { value, error } = useAsync(() => client.call('getDiff', { threadId, counts: false }), []);
  const [flipped, setFlipped] = useState<ReadonlySet<string>>(new Set());
  const skipped = new Set(value?.skipped);
  const files: { path: string; oldPath?: string }[] = [
    ...(value?.files ?? []),
    ...[...skipped].map((path) => ({ path })),
  ];
  const offersChoice = files.length <= MOST_TO_CHOOSE_FROM;
  // A file that the review could not show goes in only when it is ticked.
  const chosen = files.filter(({ path }) => !offersChoice || flipped.has(path) === skipped.has(path));
  const paths =
    chosen.length < files.length
      ? chosen.flatMap(({ path, oldPath }) => (oldPath ? [oldPath, path] : path))
      : undefined;
  async function run(message = '') {
    const { commit } = await client.call('commit', { threadId, message, paths });
    toast(`Committed ${commit.slice(0, 8)}.`);
  }
  return (
    <Form
      {...step}
      title="Commit"
      verb={`Commit ${plural(chosen.length, 'file')}`}
      disabled={!chosen.length}
      run={(field) => run(field('message'))}
    >
      <textarea
        className="field"
        name="message"
        aria-label="Commit message"
        placeholder="Commit message"
        rows={4}
        required
        data-autofocus
      />
      {(error || (value && !files.length)) && <p className="muted">{error ?? 'There is nothing to commit.'}</p>}
      <div className="ship-files">
        {offersChoice &&
          files.map((file) => (
            <label key={file.path} className="check mono">
              <input
                type="checkbox"
                checked={chosen.includes(file)}
                onChange={() => setFlipped(toggled(flipped, file.path))}
              />
              {revealed(file.path)}
              {skipped.has(file.path) && <span className="badge">Large</span>}
            </label>
          ))}
      </div>
    </Form>
  );
}

function PullRequest({ title, branch, ...step }: Step & { title: string; branch?: string }) {
  const { threadId } = step;
  const uncommitted = useAsync(() => client.call('getDiff', { threadId, counts: false }), []).value?.files.length;
  const run: FormProps['run'] = (field) =>
    client.call('createPullRequest', {
      threadId,
      title: field('title'),
      body: field('body'),
      base: field('base'),
      draft: !!field('draft'),
    });
  return (
    <Form {...step} title="Open a pull request" verb="Push and open" run={run}>
      <p className="soft">
        For the commits on <code>{branch}</code>.
        {!!uncommitted && ` That leaves out ${plural(uncommitted, 'uncommitted file')}.`}
      </p>
      <label className="labelled">
        Title
        <input className="field" name="title" defaultValue={title} maxLength={256} required data-autofocus />
      </label>
      <label className="labelled">
        Description
        <textarea className="field" name="body" rows={6} />
      </label>
      <label className="labelled">
        Merge into
        <input className="field" name="base" placeholder="The branch it started from, or the default branch" />
      </label>
      <label className="check">
        <input type="checkbox" name="draft" />
        Draft
      </label>
    </Form>
  );
}
