// Finishes a rewind or an undo that the end of a daemon cut short.
import { describeMove } from '../../workspace/head.ts';
import { clearStage } from '../../workspace/restore.ts';
import type { Parts } from './parts.ts';
import { type Candidates, choose, planFor } from './plan.ts';
import { messageOfTurn } from './rewind.ts';
import { carryOut, giveUp, requireAsShown, type Step, stepsOf } from './steps.ts';

/** Never rejects. A step that cannot be finished is kept as failed, and can be undone. */
export function finishSteps(parts: Parts, threadId: string): Promise<void> {
  const steps = stepsOf(parts);
  const finishAll = async () => {
    for (const summary of steps.list(threadId).filter(({ state }) => state === 'running')) {
      const step = { summary, details: steps.details(summary.id) };
      await finishStep(parts, threadId, step).catch((error: unknown) => {
        parts.log(`cannot finish a rewind of thread ${threadId}`, error);
        const isOpen = steps.list(threadId).some(({ id, state }) => id === summary.id && state === 'running');
        if (isOpen) giveUp(parts, threadId, step);
      });
    }
  };
  return parts.gate
    .inOrder(threadId, finishAll)
    .catch((error: unknown) => parts.log(`cannot record a failed rewind of thread ${threadId}`, error));
}

async function finishStep(parts: Parts, threadId: string, { summary, details }: Step): Promise<void> {
  const { changes, head, intent = {} } = details;
  const { checkout } = parts.workspaces.trackerOf(threadId);
  const { shadow } = await checkout.snapshots();
  await clearStage(shadow);
  if (parts.engine.state(threadId).head.lastRewind?.id !== summary.id) throw new Error('Another has followed it.');
  requireAsShown(parts, threadId, { lastTurnId: intent.lastTurnId ?? null });
  const candidates: Candidates = new Map(
    changes.map(({ before, after }) => [before.path, { target: after, expected: [before] }]),
  );
  // What someone has written in the meantime was in no preview, so it stays.
  const plan = choose(await checkout.queue(() => planFor(checkout, candidates, 'leftOut')), undefined);
  const moved = await describeMove(shadow.repository, head, plan.now.head);
  if (moved) throw new Error(`HEAD has moved ${moved}.`);

  const due = new Set([...plan.changes.values()].map(({ after }) => after.path));
  const left = [...candidates.keys()].filter((file) => !due.has(file) && !plan.settled.has(file));
  intent.undoes?.except.push(...left);
  const { cut } = intent;
  const unanswered = cut && {
    turnId: cut.turnId,
    answer: { message: messageOfTurn(parts, threadId, cut.turnId), sentId: cut.message?.id, files: plan.preview },
  };
  // A file may have been replaced and then written to. The version that it had must stay within an undo's reach.
  const done = changes.filter(({ after: { path } }) =>
    intent.hasBegunReplacing ? !due.has(path) : plan.settled.has(path),
  );
  await carryOut(parts, threadId, { summary, details: { ...details, unanswered } }, plan, done);
}
