// Finishes a rewind or an undo that was in progress when the last daemon ended.
import { describeMove } from '../../workspace/head.ts';
import { clearStage } from '../../workspace/restore.ts';
import type { Parts } from './parts.ts';
import { type Candidates, choose, planFor } from './plan.ts';
import { messageOfTurn } from './rewind.ts';
import { carryOut, markFailed, requireUnchangedTurns, type Step, stepsOf } from './steps.ts';

/** Never rejects. A step that cannot be finished is kept as failed, and can be undone. */
export function finishSteps(parts: Parts, threadId: string): Promise<void> {
  const steps = stepsOf(parts);
  const finishAll = async () => {
    for (const summary of steps.list(threadId).filter(({ state }) => state === 'running')) {
      const step = { summary, details: steps.details(summary.id) };
      await finishStep(parts, threadId, step).catch((error: unknown) => {
        parts.log(`cannot finish a rewind of thread ${threadId}`, error);
        const isOpen = steps.list(threadId).some(({ id, state }) => id === summary.id && state === 'running');
        if (isOpen) markFailed(parts, threadId, step);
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
  if (parts.engine.state(threadId).head.lastRewind?.id !== summary.id)
    throw new Error('A later rewind has replaced it.');
  requireUnchangedTurns(parts, threadId, { summary, details });
  const candidates: Candidates = new Map(
    changes.map(({ before, after }) => [before.path, { target: after, expected: [before] }]),
  );
  // A file that someone has written since then was in no preview, so it is left alone.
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
  // A file may have been replaced and then written to. An undo must still be able to restore its earlier version.
  const done = changes.filter(({ after: { path } }) =>
    intent.hasBegunReplacing ? !due.has(path) : plan.settled.has(path),
  );
  await carryOut(parts, threadId, { summary, details: { ...details, unanswered } }, plan, done);
}
