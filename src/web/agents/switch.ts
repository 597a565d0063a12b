import { hasCode } from '../../protocol/errors.ts';
import { client } from '../connection/daemon.ts';
import { withTrust } from '../trust/trust.tsx';

/** Asks the user for a permission mode. Returns `null` for the agent's default, and undefined if the user cancels. */
export async function askMode(agent: string, cwd?: string) {
  return (await import('./ModeDialog.tsx')).showModes(agent, cwd);
}

/**
 * Runs a call that switches a thread to `agent`. It asks for a mode if that has no equally strict one, and offers to stop
 * the work that is in the way.
 */
export async function switchAgent(
  { threadId, cwd }: { threadId: string; cwd: string },
  agent: string,
  call: (mode?: string | null) => Promise<unknown>,
): Promise<void> {
  async function switchWith(mode?: string | null): Promise<void> {
    try {
      await withTrust({ threadId }, () => call(mode));
    } catch (error) {
      if (!hasCode(error, 'session_busy')) throw error;
      const agrees = await (await import('../thread/Removal.tsx')).confirmStop(threadId, 'agent');
      if (agrees === false) throw error;
      if (agrees) await client.call('stop', { threadId, scope: 'agent' }).then(() => call(mode));
    }
  }
  try {
    await switchWith();
  } catch (error) {
    if (!hasCode(error, 'mode_required')) throw error;
    const mode = await askMode(agent, cwd);
    if (mode !== undefined) await switchWith(mode);
  }
}
