// What a trigger is called, and what the user and the agent are told when it ends.
import path from 'node:path';
import { LIMITS } from '../../protocol/limits.ts';
import { firstChars } from '../../protocol/text.ts';
import type { Trigger } from '../../protocol/triggers.ts';
import { isInside } from '../../system/paths.ts';
import type { WaitingTrigger } from '../../thread/status.ts';
import type { TriggerInput } from '../../thread/triggers.ts';

export type TriggerEnded = TriggerInput & { type: 'triggerEnded' };

export const brief = (text: string) => firstChars(text.replace(/\s+/g, ' '), LIMITS.titleChars / 2);

export const shownPath = (cwd: string, file: string) =>
  brief((isInside(cwd, file) && path.relative(cwd, file)) || file);

const OUTPUT_SOURCES: Partial<Record<Trigger['on'], string>> = {
  command: 'the output of the command',
  thread: 'the last reply in that thread',
  url: 'the body of the request',
};

/** `event` says what happened, such as "`make` succeeded". */
export function fired({ id, trigger }: WaitingTrigger, event: string, output?: string): TriggerEnded {
  const end = { status: 'completed', summary: `${event}.`, output } as const;
  return { type: 'triggerEnded', id, end, wake: wakeFor(trigger, event, output) };
}

/** An agent that added the trigger is woken, because its work would otherwise stop without a word. */
export function expired({ id, title, trigger, output }: WaitingTrigger): TriggerEnded {
  const end = { status: 'failed', summary: 'Its end date passed before that happened.' } as const;
  const wake = trigger.byAgent && wakeFor(trigger, `The end date passed, with no result: ${title}`, output);
  return { type: 'triggerEnded', id, end, wake };
}

/** Only the user's text is passed on as an instruction. A title or an agent's note must not gain the user's authority. */
function wakeFor({ on, text, byAgent }: Trigger, event: string, output?: string): TriggerEnded['wake'] {
  const quotes = [{ source: 'what happened', text: event }];
  if (byAgent) quotes.push({ source: 'the note that you left with add_trigger', text });
  if (output?.trim()) quotes.push({ source: OUTPUT_SOURCES[on] ?? 'its output', text: output });
  const lead = byAgent ? 'A trigger that you added has ended.' : `The user left this message for this moment:\n${text}`;
  return { cause: event, text: lead, quotes };
}
