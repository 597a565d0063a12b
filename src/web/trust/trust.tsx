import { digestsOf } from '../../client/trust.ts';
import type { Finding } from '../../protocol/agents.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { showDialog } from '../ui/Dialog.tsx';

interface Place {
  cwd: string;
  machine?: string;
}

export function untrustedFindings(error: unknown): Finding[] | undefined {
  return error instanceof AfterturnError && error.code === 'folder_untrusted' ? (error.findings ?? []) : undefined;
}

/** Asks the user to trust these findings, and returns the answer. Findings that appear later stay untrusted. */
export async function askTrust({ cwd, machine }: Place, findings: Finding[]): Promise<boolean> {
  const { TrustDialog } = await import('./TrustDialog.tsx');
  const trusts = await showDialog<true>((close) => <TrustDialog {...{ cwd, machine, findings, close }} />);
  if (trusts) await client.call('setTrust', { cwd, machine, shown: digestsOf(findings) });
  return !!trusts;
}

/** Runs a call that may start an agent. If the folder is not trusted, it asks the user and retries the call. */
export async function withTrust<Result>(place: Place | { threadId: string }, call: () => Promise<Result>) {
  for (;;) {
    try {
      return await call();
    } catch (error) {
      const findings = untrustedFindings(error);
      if (!findings) throw error;
      const folder = 'cwd' in place ? place : await client.call('getThread', { ...place, turns: 1, items: 1 });
      if (!(await askTrust(folder, findings)))
        throw new AfterturnError('folder_untrusted', t('No agent starts in this folder until you trust it.'));
    }
  }
}
