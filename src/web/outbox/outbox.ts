// The outbox holds messages that the daemon has not acknowledged yet. They survive reloads and are resent until it
// does. Each has its own id, so sending one twice, even from another tab, has no further effect.

import type { Args } from '../../client/client.ts';
import { hasCode, messageOf } from '../../protocol/errors.ts';
import type { Attachment, WhenBusy } from '../../protocol/records.ts';
import { titleFrom } from '../../protocol/title.ts';
import { type Draft, draftOf, EMPTY_DRAFT, NEW_THREAD } from '../composer/drafts.ts';
import { deleteFiles, type LocalFile, newId, uploadFile } from '../composer/files.ts';
import { client, onConnected, threadList } from '../connection/daemon.ts';
import type { PageCallOptions } from '../connection/page-client.ts';
import { t } from '../language/text.ts';
import { withTrust } from '../trust/trust.tsx';
import { onStoredByOtherTab, readStored, storedKeys, writeStored } from '../ui/storage.ts';
import { Store } from '../ui/store.ts';
import { lastingToast } from '../ui/Toasts.tsx';
import { createThread } from '../worktree/create.tsx';
import { keysOf, recall } from './recall.ts';

export interface Pending {
  id: string;
  threadId: string;
  createdAt: number;
  text: string;
  whenBusy?: WhenBusy;
  check?: Draft['check'];
  files: LocalFile[];
  /** The entries of `files` that have been uploaded so far, in the same order. */
  attachments: Attachment[];
  /** The input for creating the message's thread. It is cleared once the thread exists. */
  newThread?: Args<'createThread'>;
  /** Why the daemon refused the message. It and the thread's later messages wait until the user acts. */
  refusal?: string;
  /** A request for the message was sent but not answered, so only the daemon knows whether it arrived. */
  isInDoubt?: boolean;
  /** The daemon's answer is overdue. */
  isLate?: boolean;
  /** The user chose to edit or discard the message while `isInDoubt`. It stays until the daemon says if it arrived. */
  recalled?: 'edit' | 'discard';
}

const PREFIX = 'pending.';

export const outbox = new Store<Pending[]>([]);
/** The message that was last sent from this tab. */
export const lastSubmitted = new Store<Pending | undefined>(undefined);
/** The id of the thread that this tab last created. */
export const lastCreated = new Store<string | undefined>(undefined);
/** For each thread, the message that is being sent and the controller that aborts its current step. */
const draining = new Map<string, { id: string; step: AbortController }>();

function show(id: string, message?: Pending): void {
  const others = outbox.getState().filter((other) => other.id !== id);
  outbox.set(message ? [...others, message].sort((a, b) => a.createdAt - b.createdAt) : others);
}

function put(id: string, message?: Pending): void {
  writeStored(PREFIX + id, message);
  show(id, message);
}

function find(id: string): Pending | undefined {
  return outbox.getState().find((message) => message.id === id);
}

/** Updates a message, unless it has been removed from the outbox. */
function amend(id: string, patch: Partial<Pending>): void {
  const message = find(id);
  if (message) put(id, { ...message, ...patch });
}

export function startOutbox(): () => void {
  const read = (key: string) => key.startsWith(PREFIX) && show(key.slice(PREFIX.length), readStored<Pending>(key));
  storedKeys().forEach(read);
  onStoredByOtherTab(read);
  return onConnected(() => {
    for (const { threadId } of outbox.getState()) void drain(threadId);
  });
}

export function submit(given: Pick<Pending, 'threadId' | 'text'> & Partial<Pending>): void {
  const createdAt = Math.max(Date.now(), (outbox.getState().at(-1)?.createdAt ?? 0) + 1);
  const message = { ...given, id: newId(), createdAt, files: given.files ?? [], attachments: given.attachments ?? [] };
  put(message.id, message);
  lastSubmitted.set(message);
  void drain(message.threadId);
}

/** Sends a refused message again. `newThread` replaces the input with which its thread is created. */
export function retry(message: Pending, newThread = message.newThread): void {
  amend(message.id, { refusal: undefined, newThread });
  void drain(message.threadId);
}

export function takeOut(message: Pending, why: NonNullable<Pending['recalled']>): void {
  const { id, threadId, isInDoubt } = message;
  if (why === 'edit') {
    const draft = draftFor(message);
    const { text, files, check = message.check } = draft.getState();
    draft.set({ text: [message.text, text].filter(Boolean).join('\n\n'), files: [...message.files, ...files], check });
  }
  if (isInDoubt) amend(id, { recalled: why, refusal: undefined });
  else remove(message);
  const current = draining.get(threadId);
  if (current?.id === id) current.step.abort();
  void drain(threadId);
}

function draftFor({ newThread, threadId }: Pending) {
  return draftOf(newThread ? NEW_THREAD : threadId);
}

function remove({ id, files }: Pending): void {
  put(id);
  deleteFiles(files);
}

function firstOf(threadId: string): Pending | undefined {
  return outbox.getState().find((message) => message.threadId === threadId);
}

/** Sends one thread's messages in order. Nothing is sent while the page is offline, so they can be edited safely. */
async function drain(threadId: string): Promise<void> {
  if (draining.has(threadId)) return;
  for (let next = firstOf(threadId); next && !next.refusal; next = firstOf(threadId)) {
    if (threadList.getState().connectivity !== 'live') break;
    const { id, isInDoubt } = next;
    const step = new AbortController();
    draining.set(threadId, { id, step });
    const onLate = () => find(id)?.isLate || amend(id, { isLate: true });
    try {
      await (next.recalled ? settleRecalled(next) : advance(next, { signal: step.signal, onLate }));
    } catch (error) {
      if ((find(id)?.recalled && !next.recalled) || step.signal.aborted || hasCode(error, 'daemon_unavailable'))
        continue;
      amend(id, { refusal: messageOf(error), isInDoubt, isLate: undefined });
    }
  }
  draining.delete(threadId);
}

/** Does a message's next step (create the thread, upload a file, or send) and stores the progress for a reload. */
async function advance(message: Pending, options: PageCallOptions): Promise<void> {
  const { id, threadId, text, whenBusy, check, files, attachments, newThread } = message;
  const file = files[attachments.length];
  const keys = keysOf(message);
  if (newThread) {
    // A worktree's branch is named after the thread's title, so the title is needed now.
    const title = newThread.worktree ? titleFrom({ text, attachments: files }) : undefined;
    amend(id, { isInDoubt: true });
    await createThread({ title, ...newThread, id: threadId }, { ...options, key: keys.thread });
    if (find(id)?.recalled) return;
    amend(id, { newThread: undefined, isInDoubt: undefined, isLate: undefined });
    lastCreated.set(threadId);
  } else if (file) {
    const attachment = await uploadFile(threadId, file, options);
    amend(id, { attachments: [...attachments, attachment] });
  } else {
    const input = { threadId, id, text, whenBusy, attachments, check };
    amend(id, { isInDoubt: true });
    await withTrust({ threadId }, () => client.call('sendMessage', input, undefined, { ...options, key: keys.send }));
    if (!find(id)?.recalled) remove(message);
  }
}

/** Withdraws a recalled message. If the agent already has it, its edited copy is not sent without asking the user. */
async function settleRecalled(message: Pending): Promise<void> {
  const outcome = await recall(message);
  remove(message);
  const named = `“${titleFrom({ text: message.text, attachments: message.files })}”`;
  if (outcome === 'withdrawn')
    lastingToast(t('{named} had already arrived, and was withdrawn before it ran.', { named }));
  if (outcome !== 'delivered') return;
  lastingToast(t('{named} had already arrived, and the agent has it.', { named }));
  if (message.recalled !== 'edit') return;
  const draft = draftFor(message);
  const copy = firstOf(message.threadId);
  if (copy)
    amend(copy.id, { refusal: t('The message that you edited had already arrived. Try again to send this too.') });
  else if (draft.getState().text === message.text && !message.files.length) draft.set(EMPTY_DRAFT);
}
