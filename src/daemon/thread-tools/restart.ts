// Ends a thread's agent process and starts another on the same session, which reads all its configuration anew.
import { AfterturnError } from '../../protocol/errors.ts';
import type { Ending } from '../../protocol/removal.ts';
import { canRelease } from '../../thread/status.ts';
import { agentClosed } from '../threads/agent-closed.ts';
import { previewStop } from '../threads/endings.ts';
import { startBlocker } from '../trust/trust.ts';
import { askAgent, type Parts, refuseArchived, start } from './inspect.ts';

/** `shown` is what the user has agreed to end. Later inputs wait, so no message reaches the old process. */
export async function restartAgent(parts: Parts, threadId: string, shown: Ending[] = []) {
  const { engine, gate, store, agents, link } = parts;
  const head = await gate.admit(threadId, 'warm', async () => {
    const state = engine.state(threadId);
    refuseArchived(state.head);
    // An agent is not ended if it could not start again.
    const blocker = startBlocker(store, agents, state.head, state.head.agent);
    if (blocker) throw blocker;
    if (canRelease(state)) engine.act(threadId, { type: 'release' });
    else {
      refuseUnseen(previewStop(state, 'agent'), shown);
      await Promise.all(engine.act(threadId, { type: 'stopEverything', onlyAgent: true }).effects);
    }
    await agentClosed(engine, threadId);
    return start(parts, threadId, true);
  });
  // The answer comes once the new process is up, or says why it did not start.
  await askAgent(link, head, { action: 'ready' });
  return {};
}

function refuseUnseen(endings: Ending[], shown: Ending[]): void {
  // A turn that was shown while it was about to start had no id yet.
  const wasShown = ({ kind, name, id }: Ending) =>
    shown.some((one) => one.kind === kind && one.name === name && (one.id === id || (kind === 'turn' && !one.id)));
  if (!endings.every(wasShown))
    throw new AfterturnError(
      'session_busy',
      'A restart would end work of this agent. Wait for it, or agree to end it.',
    );
}
