import type { Args } from '../../client/client.ts';
import type { Finding } from '../../protocol/agents.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import { client } from '../connection/daemon.ts';
import type { PageCallOptions } from '../connection/page-client.ts';
import { withTrust } from '../trust/trust.tsx';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { revealed } from '../ui/format.ts';

/** By machine, so that one that does not answer holds up no other. */
const creating = new Map<string | undefined, Promise<unknown>>();
let groupWithoutSetup: string | undefined;

/** One at a time, so that the threads of one prompt ask each question once. */
export function createThread(input: Args<'createThread'>, options: PageCallOptions): Promise<unknown> {
  const created = Promise.resolve(creating.get(input.machine)).then(() => create(input, options));
  creating.set(
    input.machine,
    created.catch(() => {}),
  );
  return created;
}

async function create(input: Args<'createThread'>, options: PageCallOptions): Promise<unknown> {
  try {
    return await withTrust(input, () => client.call('createThread', input, undefined, options));
  } catch (error) {
    const [found, ...changed] =
      error instanceof AfterturnError && error.code === 'setup_unapproved' ? (error.findings ?? []) : [];
    if (!found) throw error;
    const setup =
      input.group && input.group === groupWithoutSetup ? false : await confirmSetup(found.what, input.cwd, changed);
    if (setup === undefined)
      throw new AfterturnError('setup_unapproved', 'The worktree waits for your word on its set-up.');
    if (setup === false) groupWithoutSetup = input.group;
    return create({ ...input, setup }, options);
  }
}

async function confirmSetup(command: string, cwd: string, changed: Finding[]) {
  const { Findings } = await import('../trust/TrustDialog.tsx');
  return showDialog<string | false>((close) => (
    <Dialog title="Run the repository's set-up?" onClose={close}>
      <p>
        Its <code>.afterturn.json</code> asks to run this in each new worktree. You are asked again if it changes.
      </p>
      <div className="code-frame">
        <div className="code-scroll wrapped">
          <pre className="code">{revealed(command)}</pre>
        </div>
      </div>
      {changed.length > 0 && <Findings cwd={cwd} findings={changed} />}
      <div className="actions">
        {/* A key meant for the composer must not approve it. */}
        <Button data-autofocus onClick={() => close(false)}>
          Go without
        </Button>
        <Button look="primary" onClick={() => close(command)}>
          Approve and run
        </Button>
      </div>
    </Dialog>
  ));
}
