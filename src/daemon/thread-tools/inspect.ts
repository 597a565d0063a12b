import { AfterturnError } from '../../protocol/errors.ts';
import type { Inspection, InspectionResult } from '../../protocol/thread-tools.ts';
import type { Head } from '../../thread/state.ts';
import type { Agents } from '../agents/agents.ts';
import type { Core } from '../core/feature.ts';
import type { RunnerLink } from '../runner/link.ts';
import { agentClosed } from '../threads/agent-closed.ts';

export type Parts = Core & { agents: Agents; link: RunnerLink };

/** Starts the agent if it was released. Starting needs the folder's trust, and so does a running agent's reconnect. */
export async function inspect<Asked extends Inspection>(parts: Parts, threadId: string, asked: Asked) {
  const { engine, gate, agents, link } = parts;
  const { label, capabilities } = agents.get(engine.state(threadId).head.agent).info;
  if (!capabilities.listsTools) {
    if (asked.action === 'list') return { problems: [] } as InspectionResult as InspectionResult<Asked>;
    throw new AfterturnError(
      'unsupported',
      `${label} does not let Afterturn manage its MCP servers. Use its own terminal.`,
    );
  }
  await agentClosed(engine, threadId);
  const head = await gate.admit(threadId, 'warm', () => start(parts, threadId));
  return (await askAgent(link, head, asked)) as InspectionResult<Asked>;
}

export function askAgent(link: RunnerLink, { id, run }: Head, asked: Inspection): Promise<InspectionResult> {
  if (!run || run.closing)
    throw new AfterturnError('session_busy', 'The agent is still ending. Try again in a moment.');
  return link.inspections.add({ threadId: id, run: run.id, asked });
}

export function start({ engine }: Parts, threadId: string, fresh?: true): Head {
  refuseArchived(engine.state(threadId).head);
  engine.act(threadId, { type: 'warm', fresh });
  return engine.state(threadId).head;
}

export function refuseArchived({ archived }: Head): void {
  if (archived) throw new AfterturnError('unsupported', 'An archived thread has no agent. Restore the thread first.');
}
