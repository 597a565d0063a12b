import { withoutMentions } from '../../protocol/events.ts';
import { backticksAround } from '../../protocol/text.ts';
import { draftOf } from './drafts.ts';

/** Characters that the user would not see in the composer, but the agent would read. */
const HIDDEN = /(?![\n\t])[\p{C}\p{Default_Ignorable_Code_Point}]/gu;

/** Adds text to the draft, in a fence that it cannot close. Only the user sends the draft. */
export function quoteInComposer(threadId: string, heading: string, text: string): void {
  const quoted = withoutMentions(text.replace(HIDDEN, ''));
  const fence = backticksAround(quoted, 3);
  const draft = draftOf(threadId);
  const { text: typed, files } = draft.getState();
  const before = typed.trim() ? `${typed.trimEnd()}\n\n` : '';
  draft.set({ text: `${before}${heading}\n${fence}\n${quoted}\n${fence}\n`, files });
}
