// Carries out a rewind, a discard or an undo. The thread keeps each step with all that it replaced, so it can be undone.
// A step is on disk before it touches a file, and the conversation changes in the commit that marks it as done.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { TurnRecord } from '../../protocol/records.ts';
import type { RewindPreview, RewindSummary, Shown } from '../../protocol/rewind.ts';
import { countTurnsFrom, openingsOf, restoreTurns, stashTurns } from '../../store/branch-store.ts';
import { recapBefore } from '../../store/recap-store.ts';
import { RewindStore } from '../../store/rewind-store.ts';
import type { NewMessage } from '../../thread/queue.ts';
import { type Rewind, requireIdle } from '../../thread/rewind.ts';
import { isAtRest } from '../../thread/status.ts';
import { type RawPath, shownPath } from '../../workspace/git.ts';
import type { GitHead } from '../../workspace/head.ts';
import { type Replacement, type RestoreOptions, restore } from '../../workspace/restore.ts';
import { replaceStaged } from '../../workspace/staged.ts';
import { branchBefore } from '../agents/switch.ts';
import { type Checkout, isSnapshot } from '../workspace/checkout.ts';
import { type KeptConversation, keepConversation, resumed } from './conversation.ts';
import type { Parts } from './parts.ts';
import { CHANGED_SINCE, type Plan, refuseStale } from './plan.ts';

/** What a step does besides changing files. */
export interface Intent {
  /** The thread's newest turn as the step begins. */
  lastTurnId?: string;
  /** The first turn to remove, and the message that is sent in its place. */
  cut?: { turnId: string; message?: NewMessage };
  /** The step to undo, and those of its files that this undo does not restore. */
  undoes?: { id: string; except: RawPath[] };
  /** Once this is set, any of the step's files may have been replaced. */
  hasBegunReplacing?: boolean;
}

export interface Details {
  changes: Replacement[];
  /** What a discard or its undo replaces in the user's index. */
  staged?: Replacement[];
  head?: GitHead;
  /** Absent if the step changed only files. */
  conversation?: KeptConversation;
  /** Present until the step is done. */
  intent?: Intent;
  /** For a rewind that the next daemon finished. Its caller got no answer, and may ask again. */
  unanswered?: { turnId: string; answer: Output<'rewind'> };
}

export interface Step {
  summary: RewindSummary;
  details: Details;
}

export const stepsOf = ({ store }: Parts) => new RewindStore<Details>(store.db);

export function newStep(kind: RewindSummary['kind'], intent: Intent, plan?: Plan): Step {
  const changes = [...(plan?.changes.values() ?? [])];
  return {
    summary: { id: randomUUID(), kind, at: Date.now(), turns: 0, files: changes.length, state: 'running' },
    details: { changes, head: plan?.now.head, intent },
  };
}

/** Refuses unless the thread is idle and has the turns that were shown. Returns the newest turn's id. */
export function requireAsShown({ engine, gate }: Parts, threadId: string, { lastTurnId }: Shown): string | undefined {
  const state = engine.state(threadId);
  requireIdle(state);
  const newest = state.head.lastTurn?.id;
  gate.refuseIfImporting(threadId);
  if (lastTurnId !== undefined && (lastTurnId ?? undefined) !== newest)
    throw new AfterturnError(
      'files_changed',
      "Nothing was changed, since the thread's turns are not as they were shown. Look at them again.",
    );
  return newest;
}

/** A discard and its undo leave the turns alone, so they do not need an idle thread. */
export function requireUnchangedTurns(parts: Parts, threadId: string, { summary, details }: Step): void {
  if (!summary.isDiscard) requireAsShown(parts, threadId, { lastTurnId: details.intent?.lastTurnId ?? null });
}

/** Runs `write`. A discard and its undo are the user's own edits, so a later rewind leaves their files. */
function asAuthor({ workspaces }: Parts, root: string, { summary, details }: Step, write: () => Promise<void>) {
  const files = details.changes.map(({ after }) => join(root, shownPath(after.path)));
  return summary.isDiscard ? workspaces.editAsUser(root, files, write) : write();
}

/** Changes the index for the files that were replaced. Repeating it does no harm. */
async function updateIndex(checkout: Checkout, { details: { staged = [], changes } }: Step): Promise<void> {
  const due = staged.filter(({ after }) => changes.some((change) => change.after.path === after.path));
  if (due.length) await replaceStaged((await checkout.snapshots()).review, due);
}

/** `done` are the step's changes that were made before this call. Returns what became of the plan's files. */
export async function carryOut(parts: Parts, threadId: string, step: Step, plan?: Plan, done: Replacement[] = []) {
  const { checkout } = parts.workspaces.trackerOf(threadId);
  const changes = [...(plan?.changes.values() ?? [])];
  const made = [...done];
  const asMade = (): Step => ({ ...step, details: { ...step.details, changes: made } });
  if (!plan || !changes.length) {
    await updateIndex(checkout, asMade());
    finish(parts, threadId, asMade());
    return plan?.preview;
  }
  return checkout.queue(async () => {
    save(parts, threadId, step);
    try {
      const { shadow } = await checkout.snapshots();
      const options: RestoreOptions = {
        seen: plan.seen,
        onReady(changed) {
          refuseStale(changed.map((file) => ({ path: shownPath(file), reason: 'It has changed.' })));
          requireUnchangedTurns(parts, threadId, step);
          const intent = { ...step.details.intent, hasBegunReplacing: true };
          save(parts, threadId, { ...step, details: { ...step.details, intent } });
        },
        onReplaced: (change) => made.push(change),
      };
      await asAuthor(parts, plan.root, step, () => restore(shadow, changes, checkout.cwd, options));
      await updateIndex(checkout, asMade());
      // Without a new snapshot, the next continuation would count these changes as its own.
      // While the agent works, a new snapshot would hide its changes from that continuation too.
      const after = isAtRest(parts.engine.state(threadId)) ? await checkout.attempt() : undefined;
      if (isSnapshot(after)) checkout.last = after;
      const wasMade = new Set(made);
      const missed = changes.flatMap((change) => (wasMade.has(change) ? [] : change.after.path));
      step.details.intent?.undoes?.except.push(...missed);
      finish(parts, threadId, asMade());
      return without(plan.preview, new Set(missed.map(shownPath)));
    } catch (error) {
      markFailed(parts, threadId, asMade());
      throw explained(error, made.length);
    }
  });
}

/** Marks the step as failed. It is kept only if it changed some files, so that those can be undone. */
export function markFailed(
  parts: Parts,
  threadId: string,
  { summary, details: { changes, staged, head } }: Step,
): void {
  const steps = stepsOf(parts);
  const failed: Step = {
    summary: { ...summary, files: changes.length, state: 'failed' },
    details: { changes, staged, head },
  };
  if (changes.length) return save(parts, threadId, failed);
  const latest = steps.list(threadId).find(({ id }) => id !== summary.id);
  parts.engine.act(threadId, { type: 'rewind', rewind: { latest, isDiscard: summary.isDiscard } }, () =>
    steps.delete(summary.id),
  );
}

function save(parts: Parts, threadId: string, { summary, details }: Step): void {
  const steps = stepsOf(parts);
  const listed = steps.list(threadId);
  const isOlder = listed.findIndex(({ id }) => id === summary.id) > 0;
  const rewind = { latest: isOlder ? listed[0] : summary, isDiscard: summary.isDiscard };
  parts.engine.act(threadId, { type: 'rewind', rewind }, () => steps.put(threadId, summary, details));
}

function finish(parts: Parts, threadId: string, step: Step): void {
  const { db } = parts.store;
  const steps = stepsOf(parts);
  const { intent: { undoes } = {}, ...rest } = step.details;
  const { turn, afterTurnId, branch, message } = turnChangeOf(parts, threadId, step.details.intent ?? {});
  const summary: RewindSummary = {
    ...step.summary,
    turns: turn ? countTurnsFrom(db, threadId, turn.seq) : 0,
    files: rest.changes.length,
    about: turn ? openingsOf(db, threadId, turn.id)[0]?.about : step.summary.about,
    state: 'done',
  };
  const details = { ...rest, conversation: branch && keepConversation(parts, threadId, afterTurnId) };
  const listed = steps.list(threadId);
  const remainder = undoes && remainderOf(parts, listed, undoes);
  const others = listed.flatMap((other) => (other.id === undoes?.id ? (remainder?.summary ?? []) : other));
  const isKept = summary.turns + summary.files > 0;
  const latest = isKept ? summary : others.find(({ id }) => id !== summary.id);
  const rev = parts.engine.state(threadId).head.rev + 1;
  // The rules cut turns after these writes, so an undo passes no turn: the cut would remove the turns just restored.
  const rewind = { turn: undoes ? undefined : turn, branch, latest, message, isDiscard: summary.isDiscard };
  parts.engine.act(threadId, { type: 'rewind', rewind }, () => {
    if (turn) stashTurns(db, threadId, turn.seq, summary.id);
    if (undoes) restoreTurns(db, threadId, undoes.id, rev);
    if (remainder) steps.put(threadId, remainder.summary, remainder.details);
    else if (undoes) steps.delete(undoes.id);
    if (isKept) steps.put(threadId, summary, details);
    else steps.delete(summary.id);
  });
}

/** `afterTurnId` is the last turn that stays. */
function turnChangeOf(
  parts: Parts,
  threadId: string,
  { cut, undoes }: Intent,
): Pick<Rewind, 'branch' | 'message'> & { turn?: TurnRecord; afterTurnId?: string } {
  const { store, agents, engine } = parts;
  const turn = cut && store.records.find(threadId, 'turn', cut.turnId);
  if (turn) {
    const branch = branchBefore(parts, threadId, turn.seq, agents.get(engine.state(threadId).head.agent));
    return { turn, branch, afterTurnId: branch.lastTurn?.id, message: cut.message };
  }
  const kept = undoes && stepsOf(parts).details(undoes.id).conversation;
  if (!kept) return {};
  const { afterTurnId } = kept;
  const replaced = firstReplaced(parts, threadId, kept);
  const recap = recapBefore(store.db, threadId, replaced?.seq, undoes.id);
  return { turn: replaced, afterTurnId, branch: { ...resumed(parts, threadId, kept), ...recap } };
}

/** The first turn that was added after the rewind, and that an undo replaces. */
export function firstReplaced({ store: { records } }: Parts, threadId: string, { afterTurnId }: KeptConversation) {
  if (afterTurnId === undefined) return records.firstTurn(threadId);
  const last = records.find(threadId, 'turn', afterTurnId);
  if (last) return records.firstTurn(threadId, last.seq);
  throw new AfterturnError(
    'unsupported',
    'These turns follow one that has been taken back since. Undo that rewind first.',
  );
}

/** The step that remains after a partial undo, so that the other files can still be restored later. */
function remainderOf(parts: Parts, listed: RewindSummary[], undoes: NonNullable<Intent['undoes']>): Step | undefined {
  const summary = listed.find(({ id }) => id === undoes.id);
  const { changes: all, staged, head } = stepsOf(parts).details(undoes.id);
  const except = new Set(undoes.except);
  const changes = all.filter(({ before }) => except.has(before.path));
  if (!summary || !changes.length) return undefined;
  return {
    summary: { ...summary, turns: 0, files: changes.length, state: 'partly_undone' },
    details: { changes, staged, head },
  };
}

function without(preview: RewindPreview, missed: Set<string>): RewindPreview {
  const late = [...missed].map((path) => ({ path, reason: CHANGED_SINCE }));
  const files = preview.files.filter(({ path }) => !missed.has(path));
  return { ...preview, files, leftOut: [...preview.leftOut, ...late] };
}

function explained(error: unknown, filesChanged: number): unknown {
  const isRefusal = error instanceof AfterturnError && error.code !== 'git_failed';
  if (isRefusal && !filesChanged) return error;
  const cause = messageOf(error).split('\n', 1)[0];
  const isFull = /no space left|quota exceeded/i.test(messageOf(error));
  const outcome = filesChanged
    ? 'Only some files were changed, and no turn. Try again to finish it, or undo it.'
    : `Nothing was changed. Check the disk's free space and the folder's permissions, and try again.`;
  return new AfterturnError(
    isFull ? 'disk_full' : 'git_failed',
    `The files could not be put back (${cause}). ${outcome}`,
  );
}
