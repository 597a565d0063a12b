// Undoes a rewind or an undo. The undo also keeps what it replaces, so it need not refuse files that changed since.
import { AfterturnError } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { RewindPreview, RewindSummary, UndoPreview } from '../../protocol/rewind.ts';
import { countTurnsFrom } from '../../store/branch-store.ts';
import { describeSwitch } from '../../workspace/head.ts';
import type { Parts } from './parts.ts';
import { type Candidates, choose, type Plan, planFor } from './plan.ts';
import {
  carryOut,
  type Details,
  firstReplaced,
  newStep,
  requireAsShown,
  requireUnchangedTurns,
  stepsOf,
} from './steps.ts';

const NO_FILES: RewindPreview = { files: [], leftOut: [], blocked: [] };

export async function previewUndo(parts: Parts, threadId: string, rewindId?: string): Promise<UndoPreview> {
  const { details, ...about } = describeUndo(parts, threadId, rewindId);
  try {
    return { ...about, ...((await planUndo(parts, threadId, details))?.preview ?? NO_FILES) };
  } catch (error) {
    // The turns can be restored even if the files cannot.
    if (!(error instanceof AfterturnError)) throw error;
    return { ...about, ...NO_FILES, refusal: `The files cannot be brought back. ${error.message}` };
  }
}

export async function undoRewind(parts: Parts, threadId: string, input: Input<'undoRewind'>): Promise<UndoPreview> {
  const { details, ...about } = describeUndo(parts, threadId, input.rewindId);
  const { isDiscard } = about.rewind;
  const lastTurnId = isDiscard ? undefined : requireAsShown(parts, threadId, input);
  // With no file chosen it needs no git, so the turns come back even if the folder is gone.
  const whole = input.only?.length === 0 ? undefined : await planUndo(parts, threadId, details);
  const plan = whole && choose(whole, input.only);
  if (!plan) await parts.workspaces.trackerOf(threadId).settled();
  const chosen = new Set([...(plan?.changes.values() ?? [])].map(({ after }) => after.path));
  const except = details.changes
    .map(({ before }) => before.path)
    .filter((file) => !chosen.has(file) && !plan?.settled.has(file));
  const kind = about.rewind.kind !== 'undo' ? 'undo' : isDiscard ? 'discard' : 'rewind';
  const step = newStep(kind, { lastTurnId, undoes: { id: about.rewind.id, except } }, plan);
  if (isDiscard) {
    Object.assign(step.summary, { isDiscard, about: about.rewind.about });
    step.details.staged = details.staged?.map(({ before, after }) => ({ before: after, after: before }));
  }
  requireUnchangedTurns(parts, threadId, step);
  const files = (await carryOut(parts, threadId, step, plan)) ?? NO_FILES;
  return { ...about, ...files, lastTurnId: parts.engine.state(threadId).head.lastTurn?.id ?? null };
}

function describeUndo(parts: Parts, threadId: string, rewindId?: string) {
  const lastTurnId = parts.engine.state(threadId).head.lastTurn?.id ?? null;
  const rewind = stepToUndo(stepsOf(parts).list(threadId), rewindId);
  const details = stepsOf(parts).details(rewind.id);
  const replaced = details.conversation && firstReplaced(parts, threadId, details.conversation);
  const laterTurns = replaced ? countTurnsFrom(parts.store.db, threadId, replaced.seq) : 0;
  return { rewind, details, laterTurns, lastTurnId };
}

/** By default the newest rewind, so that one call after another goes further back. */
function stepToUndo(steps: RewindSummary[], rewindId?: string): RewindSummary {
  const found = steps.find(({ id, kind, state }) =>
    rewindId ? id === rewindId : kind === 'rewind' && state !== 'partly_undone',
  );
  if (found) return found;
  const problem = rewindId
    ? 'That rewind has been undone already, or does not exist.'
    : 'This thread has no rewind to undo.';
  const next = steps.length ? ' `afterturn rewinds` lists what can still be undone.' : '';
  throw new AfterturnError('not_found', problem + next);
}

async function planUndo(parts: Parts, threadId: string, { changes, head }: Details): Promise<Plan | undefined> {
  if (!changes.length) return undefined;
  const { checkout } = parts.workspaces.trackerOf(threadId);
  const candidates: Candidates = new Map(
    changes.map(({ before, after }) => [before.path, { target: before, expected: [after] }]),
  );
  return checkout.queue(async () => {
    const plan = await planFor(checkout, candidates, 'files');
    const moved = await describeSwitch((await checkout.snapshots()).shadow.repository, head, plan.now.head);
    if (!moved) return plan;
    const reason = `HEAD has moved ${moved} since, so this version belongs to another branch.`;
    const blocked = plan.preview.files.map((file) => ({ ...file, reason }));
    return { ...plan, preview: { ...plan.preview, files: [], blocked } };
  });
}
