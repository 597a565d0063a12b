import { hasCode } from '../../protocol/errors.ts';
import { withTrust } from '../trust/trust.tsx';

/** Gives `null` for the agent's own default, and nothing when the user backs out. */
export async function askMode(agent: string, cwd?: string) {
  return (await import('./ModeDialog.tsx')).showModes(agent, cwd);
}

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
    const mode = await askMode(agent, cwd);
    if (mode !== undefined) await withTrust({ threadId }, () => call(mode));
  }
}
