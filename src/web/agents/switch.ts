import { hasCode } from '../../protocol/errors.ts';
import { withTrust } from '../trust/trust.tsx';

/** Asks the user for a permission mode. Returns `null` for the agent's default, and undefined if the user cancels. */
export async function askMode(agent: string, cwd?: string) {
  return (await import('./ModeDialog.tsx')).showModes(agent, cwd);
}

/** Runs a call that switches a thread to `agent`. If it has no equally strict mode, asks for a mode and retries. */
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
