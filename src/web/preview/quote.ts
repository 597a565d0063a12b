import { quoteInComposer as quote } from '../composer/quote.ts';

/** A page's text is full of blank lines, which say nothing. */
export function quoteInComposer(threadId: string, heading: string, text: string): void {
  quote(threadId, heading, text.replace(/\n\s*\n/g, '\n'));
}
