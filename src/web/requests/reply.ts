// Stores what the user has typed or chosen on a request's card until the daemon has received the answer.

import { useEffect } from 'react';
import type { Answer, Request } from '../../protocol/records.ts';
import { draftOf } from '../composer/drafts.ts';
import { t } from '../language/text.ts';
import { clearFormDraft, formDraftKeys, readFormDraft, useFormDraft, writeFormDraft } from '../ui/form-drafts.ts';
import { toast } from '../ui/Toasts.tsx';

export interface Choice {
  picked: string[];
  own: string;
}

export interface Reply {
  /** The reason for a denial, or the note on a plan. */
  note?: string;
  /** There is one choice for each question, in the same order. */
  choices?: Choice[];
  /** The reply is being sent. This is stored, because another tab can see the request close before this one does. */
  isSent?: boolean;
}

const keyOf = (threadId: string, requestId: string) => `request.${threadId}.${requestId}`;

export function useReply(threadId: string, requestId = '') {
  return useFormDraft<Reply>(keyOf(threadId, requestId), {});
}

/** Clears the stored reply once `sending` has delivered its text. */
export async function trackAnswer(threadId: string, requestId: string, answer: Answer, sending: Promise<unknown>) {
  const key = keyOf(threadId, requestId);
  const reply = readFormDraft<Reply>(key);
  if (!reply || !(answer.message || answer.answers)) return void (await sending);
  writeFormDraft(key, { ...reply, isSent: true });
  try {
    await sending;
    clearFormDraft(key);
  } catch (error) {
    writeFormDraft(key, { ...reply, isSent: false });
    throw error;
  }
}

/** If a request closes before its typed reply is sent, as after a Stop, this moves the text to the thread's draft. */
export function useUnsentReplies(threadId: string, requests: Request[], answeringId?: string): void {
  // biome-ignore lint/correctness/useExhaustiveDependencies: an answer that fails can leave its words unsent
  useEffect(() => {
    const open = requests.map(({ id }) => keyOf(threadId, id));
    for (const key of formDraftKeys(keyOf(threadId, ''))) {
      const { note = '', choices = [], isSent } = readFormDraft<Reply>(key) ?? {};
      if (isSent || open.includes(key)) continue;
      addToDraft(threadId, [note, ...choices.map(({ own }) => own)].filter((text) => text.trim()).join('\n'));
      clearFormDraft(key);
    }
  }, [threadId, requests, answeringId]);
}

function addToDraft(threadId: string, words: string): void {
  const draft = draftOf(threadId);
  const { text } = draft.getState();
  // Another tab may have moved the text already.
  if (text.endsWith(words)) return;
  draft.set({ ...draft.getState(), text: text ? `${text}\n\n${words}` : words });
  toast(t('The request closed before your reply was sent. That text is in your draft.'));
}
