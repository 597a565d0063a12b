// A long paste is an attachment while the message is written, and the end of the message's text once it is sent. Thus
// the agent gets it whole without reading a file, and search, export and hand-over see it like any other text.

export const PASTE_TYPE = 'text/x-afterturn-paste';
const TAG = 'pasted-text';
const CLOSING = /\n<\/(pasted-text(?:-\d+)?)>$/;
const MAX_CLOSING_CHARS = 40;

/** Appends a paste between tags that it does not contain. The tags also keep it from being read as a slash command. */
export function withPaste(text: string, paste: string): string {
  const taken = new Set(paste.match(/pasted-text(?:-\d+)?(?=>)/g));
  let tag = TAG;
  for (let number = 2; taken.has(tag); number++) tag = `${TAG}-${number}`;
  return `${text}${text && '\n\n'}<${tag}>\n${paste}\n</${tag}>`;
}

/** The reverse of `withPaste`, for up to `max` pastes. */
export function splitPastes(text: string, max: number): { typed: string; pastes: string[] } {
  const pastes: string[] = [];
  let typed = text;
  while (pastes.length < max) {
    const [closing, tag] = CLOSING.exec(typed.slice(-MAX_CLOSING_CHARS)) ?? [];
    const opening = `<${tag}>\n`;
    const start = closing ? typed.lastIndexOf(opening) : -1;
    if (!closing || start < 0 || (start > 0 && !typed.endsWith('\n\n', start))) break;
    pastes.unshift(typed.slice(start + opening.length, -closing.length));
    typed = typed.slice(0, Math.max(0, start - 2));
  }
  return { typed, pastes };
}

/** For a title or an excerpt of a message that is only a paste. */
export const withoutOpeningTag = (text: string) => text.replace(/^<pasted-text(?:-\d+)?>\n/, '');
