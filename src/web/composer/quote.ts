import { withoutMentions } from '../../protocol/events.ts';
import { withoutHidden } from '../../protocol/hidden.ts';
import { backticksAround } from '../../protocol/text.ts';
import { appendToDraft } from './drafts.ts';

const inert = (text: string) => withoutMentions(withoutHidden(text));

/** Adds text to the draft, in a fence that it cannot close. Only the user sends the draft. */
export function quoteInComposer(threadId: string, heading: string, text: string): void {
  const quoted = inert(text);
  const fence = backticksAround(quoted, 3);
  appendToDraft(threadId, `${heading}\n${fence}\n${quoted}\n${fence}\n`);
}

/** Adds the agent's own words to the draft, as a Markdown quotation. */
export function quoteReply(threadId: string, text: string): void {
  const lines = inert(text).replace(/^\n+/, '').trimEnd().split('\n');
  appendToDraft(threadId, `${lines.map((line) => (line ? `> ${line}` : '>')).join('\n')}\n\n`);
}
