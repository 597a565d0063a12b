import { hasCode } from '../../protocol/errors.ts';
import { withTrust } from '../trust/trust.tsx';

/** Runs a call that gives a thread to `agent`. If that has no mode that is as strict, asks for one and runs it again. */
export async function switchAgent(
  { threadId, cwd }: { threadId: string; cwd: string },
  agent: string,
  call: (mode?: string | null) => Promise<unknown>,
): Promise<void> {
  try {
    await withTrust({ threadId }, () => call());
  } catch (error) {
    if (!hasCode(error, 'mode_required')) throw error;
    const mode = await (await import('./ModeDialog.tsx')).askMode(agent, cwd);
    if (mode !== undefined) await withTrust({ threadId }, () => call(mode));
  }
}
