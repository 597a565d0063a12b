// Offers to stop the agent's work that keeps a thread from being rewound or switched.
import { ENDING_LABELS } from '../client/removal.ts';
import { AfterturnError, hasCode } from '../protocol/errors.ts';
import type { Ending } from '../protocol/removal.ts';
import { CommandError } from './exit.ts';
import type { Named } from './ids.ts';
import type { AskOptions } from './terminal/keyboard.ts';
import { excerpt } from './text/format.ts';

export type StopOption = AskOptions & { stop?: boolean };

export const STOP_FLAG = ['--stop', "first stop the agent's turn, tasks and servers, if any are in the way"] as const;

export function endingText({ kind, name }: Ending): string {
  return `${ENDING_LABELS[kind]}${name && ` "${excerpt(name)}"`}`;
}

export const endingLines = (endings: Ending[]) => endings.map((ending) => `  ${endingText(ending)}`);

/** Runs `action`. If the thread is busy, asks whether to stop what is in the way, and then runs it again. */
export async function withStopOffer<Result>(
  { client, threadId }: Pick<Named, 'client' | 'threadId'>,
  options: StopOption,
  action: () => Promise<Result>,
): Promise<Result> {
  try {
    return await action();
  } catch (error) {
    if (!hasCode(error, 'session_busy')) throw error;
    await agreedEndings({ client, threadId }, options, error);
    await client.call('stop', { threadId, scope: 'agent' });
    return action();
  }
}

/** Shows the work that made an action fail with `error`, and returns it if the user agrees to stop it. */
export async function agreedEndings(
  { client, threadId }: Pick<Named, 'client' | 'threadId'>,
  options: StopOption,
  error: AfterturnError,
): Promise<Ending[]> {
  const { endings } = await client.call('previewStop', { threadId, scope: 'agent' });
  if (!endings.length) throw error;
  const about = ['This is in the way:', ...endingLines(endings)];
  const { confirm } = await import('./terminal/confirm.ts');
  const agrees = options.stop || (await confirm(options, about, 'Stop it?', 'Stop it and go on'));
  if (agrees === undefined)
    throw new AfterturnError('session_busy', [error.message, ...about, 'Add --stop to stop it first.'].join('\n'));
  if (!agrees) throw new CommandError('stopped', 'Nothing was changed.');
  return endings;
}
