// Rewinds a turn and all later ones: the conversation, the files or both.
import { randomUUID } from 'node:crypto';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { RewindPreview } from '../../protocol/rewind.ts';
import { refuseEmpty } from '../../thread/queue.ts';
import { requireTrust } from '../trust/trust.ts';
import { planRewind } from './candidates.ts';
import type { Parts } from './parts.ts';
import { choose } from './plan.ts';
import { carryOut, newStep, requireAsShown, stepsOf } from './steps.ts';

export async function previewRewind(parts: Parts, threadId: string, turnId: string): Promise<RewindPreview> {
  return (await planRewind(parts, threadId, parts.reader.whole(threadId, 'turn', turnId))).preview;
}

export async function rewind(parts: Parts, threadId: string, input: Input<'rewind'>): Promise<Output<'rewind'>> {
  const { engine, store, agents } = parts;
  const { turnId, text, only, files = only !== undefined, conversation = true } = input;
  if (!conversation && (!files || text !== undefined))
    throw new AfterturnError(
      'invalid_input',
      'A rewind that keeps the conversation must take back files, and sends no text.',
    );
  if (only && !files) throw new AfterturnError('invalid_input', 'A rewind that chooses files must take files back.');
  const { head } = engine.state(threadId);
  const unanswered = head.lastRewind && stepsOf(parts).details(head.lastRewind.id).unanswered;
  if (unanswered?.turnId === turnId) return unanswered.answer;
  const turn = parts.reader.whole(threadId, 'turn', turnId);
  const lastTurnId = requireAsShown(parts, threadId, input);
  const message = messageOfTurn(parts, threadId, turnId);
  const resent =
    text === undefined
      ? undefined
      : { id: randomUUID(), text, attachments: message?.attachments ?? [], whenBusy: 'queue' as const };
  if (resent) {
    refuseEmpty(resent);
    requireTrust(store, agents.get(head.agent), head.cwd);
  }
  const plan = files ? choose(await planRewind(parts, threadId, turn), only) : undefined;
  if (!files) await parts.workspaces.trackerOf(threadId).settled();
  requireAsShown(parts, threadId, { lastTurnId });
  const step = newStep('rewind', { lastTurnId, cut: conversation ? { turnId, message: resent } : undefined }, plan);
  return { message, sentId: resent?.id, files: await carryOut(parts, threadId, step, plan) };
}

export function messageOfTurn({ store }: Parts, threadId: string, turnId: string): Output<'rewind'>['message'] {
  const firstItem = store.records.firstItem(threadId, turnId);
  return firstItem?.kind === 'user' ? { text: firstItem.text, attachments: firstItem.attachments } : undefined;
}
