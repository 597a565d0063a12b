// What the first page needs of side questions and drafts. The rest loads on demand.

import type { Draft } from '../composer/drafts.ts';
import { textAfter } from '../composer/own-command.ts';
import { t } from '../language/text.ts';
import { onDemand } from '../ui/on-demand.tsx';
import { useStore } from '../ui/store.ts';
import { toast } from '../ui/Toasts.tsx';
import { setAsked, sideQuestions } from './asked.ts';

export const BTW = { name: 'btw', description: t('Ask a side question, which stays out of the conversation') };

export const DraftButton = onDemand(async () => (await import('./DraftButton.tsx')).DraftButton);
const Panel = onDemand(async () => (await import('./SideQuestion.tsx')).SideQuestion, t('The side question'));

/** Returns whether the question was accepted, or nothing if the draft is an ordinary message. */
export function askIfBtw(threadId: string, { text, files }: Draft): boolean | undefined {
  const question = textAfter(BTW.name, text);
  if (question === undefined) return undefined;
  const isValid = question !== '' && !files.length;
  if (isValid) setAsked(threadId, { text: question });
  else toast(t('Write the question after /btw, with no attachments.'));
  return isValid;
}

export function SideAnswer({ threadId }: { threadId: string }) {
  const asked = useStore(sideQuestions, (all) => all[threadId]);
  return asked ? <Panel {...{ threadId, asked }} /> : null;
}
