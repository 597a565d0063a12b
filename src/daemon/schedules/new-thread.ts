// A schedule that starts a new thread in a new worktree for each run. Its own thread gives the project and the agent.
import type { Input } from '../../protocol/inputs.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Schedule } from '../../protocol/schedules.ts';
import { firstChars } from '../../protocol/text.ts';
import { titleFrom } from '../../protocol/title.ts';
import type { Head } from '../../thread/state.ts';
import { findRepository } from '../../workspace/repository.ts';
import { approvedCommand, type GivenCommand, isApproved } from '../commands/approval.ts';
import type { Core } from '../core/feature.ts';
import { requireGitTrust } from '../trust/git-trust.ts';

const projectOf = ({ worktree, cwd }: Head) => worktree?.project ?? cwd;

/** Finds out now, while the user is here, whether a worktree could be made. Returns the `setup` to store. */
export async function prepareNewThreads(
  { store, engine }: Core,
  threadId: string,
  setup: GivenCommand,
): Promise<GivenCommand> {
  const cwd = projectOf(engine.state(threadId).head);
  const repository = await findRepository({ cwd });
  await requireGitTrust(store, repository, cwd, 'checkout');
  (await approvedCommand(store, repository, 'setup', setup)).checkScripts?.(repository.root);
  // Giving the project's own command at each run would approve its scripts again, whatever they had become.
  return setup && isApproved(store, repository, 'setup', setup) ? undefined : setup;
}

export function newThreadInput(
  head: Head,
  { text, nextAt, timeZone, setup }: Schedule,
  id: string,
): Input<'createThread'> {
  const { model = null, effort = null, mode = null } = head.settings;
  const time = new Date(nextAt).toLocaleString('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' });
  const title = `${firstChars(titleFrom({ text, attachments: [] }), LIMITS.titleChars / 2)} (${time})`;
  return { id, agent: head.agent, cwd: projectOf(head), title, model, effort, mode, worktree: true, setup };
}

/**
 * A new thread gets the limits of the schedule's thread. It also takes over the last run's count of automatic turns, or
 * the schedule would never reach that limit. A thread that the user has archived or deleted was not left unattended.
 */
export function passOnLimits(engine: Core['engine'], { threadId, lastThreadId = '' }: Schedule, newId: string): void {
  const limits = engine.state(threadId).head.meter?.limits;
  if (limits) engine.act(newId, { type: 'setLimits', limits });
  const last = engine.find(lastThreadId)?.head;
  if (!last?.unattended || last.archived || engine.state(newId).head.unattended) return;
  engine.act(newId, { type: 'childSpent', spent: { turns: last.unattended.turns, usd: 0, hasUnpriced: false } });
}
