// Reads the end of an agent's reply: its last words as plain text, and the question that it leaves open.
import { firstChars, lastChars } from '../text.ts';
import { withoutMarkdown } from './plain-text.ts';

const MAX_END_CHARS = 200;
/** Only this much is parsed, because the parser is slow on some long inputs. */
const MAX_PARSED_CHARS = 3000;
/** How many lines of remarks may follow a question or its options. */
const MAX_CLOSING_LINES = 2;

/** Private characters that carry the structure through the plain text. */
const [ITEM, CODE, QUOTED_MARK, QUOTED_WIDE_MARK] = ['\ue000', '\ue001', '\ue002', '\ue003'];

const FENCE = /^[ \t>]*(`{3,}(?=[^`\n]*$)|~{3,})(.*)$/gm;
const ADDRESS = /\b(?:[a-z][a-z\d+.-]{1,20}:\/\/|www\.)[!-~]*[\w/=&#]/gi;
const SENTENCE_END = /(?<=[.!?]["'”’)]?)\s+(?!\p{Extended_Pictographic})|(?<=[。！？][”’）」]?)(?![”’）」。！？])\s*/u;
const OPTION = new RegExp(
  `^(?:${ITEM}|[•①-⑩]|[(（]?[a-z\\d][.)）、:：]|option \\w\\b|(?:方案|选项) ?[a-z\\d一二三四五])`,
  'i',
);
const ENDS_IN_QUESTION = /[?？][!！]?(?:[\s)）\p{Extended_Pictographic}]|\ufe0f)*$|[吗嗎]。?$/u;
const ADDRESSES_USER =
  /\b(?:you|your|should (?:I|we|it)|shall|(?:can|may|do) (?:I|we)|want me|which|ok|okay|proceed|go ahead)\b|[你您吗嗎哪]|要不要|是否|还是/i;
const ASKS_FOR_ANSWER =
  /^(?:please (?:confirm|choose|pick|clarify|advise)|(?:please )?(?:let me know|tell me) (?:which|whether|how you|what you))\b|^请(?:确认|选择|告诉我)/i;
const RHETORICAL = /^(?:why\b|what(?:'s| has| was)? (?:changed|new|happened|went wrong|did I)|为什么)/i;

export interface ReplyEnd {
  lastReply?: string;
  question?: string;
}

export function endOfReply(markdown: string): ReplyEnd {
  const text = withoutMarkdown(tailOf(markdown), {
    code: (code, isBlock) => (isBlock ? `${CODE}${code.replaceAll('\n', ' ')}` : quoted(code)),
    table: (words) => `${CODE}${words.trim().replaceAll('\n', ' ')}\n`,
    item: (words) => `${ITEM}${words.trim().replaceAll('\n', `\n${ITEM}`)}\n`,
  });
  const lines = text.replace(ADDRESS, quoted).split('\n');
  const question = questionIn(lines.map((line) => line.trim()).filter(Boolean));
  return {
    lastReply: lastWords(plain(text)) || undefined,
    question: question && firstChars(plain(question), MAX_END_CHARS),
  };
}

const quoted = (text: string) => text.replaceAll('?', QUOTED_MARK).replaceAll('？', QUOTED_WIDE_MARK);

function plain(text: string): string {
  const restored = text.replaceAll(QUOTED_MARK, '?').replaceAll(QUOTED_WIDE_MARK, '？');
  return restored.replace(new RegExp(`[\\s\\p{Cc}${ITEM}${CODE}]+`, 'gu'), ' ').trim();
}

/** The last lines of the source. If they begin inside a code block, its fence is put before them. */
function tailOf(markdown: string): string {
  if (markdown.length <= MAX_PARSED_CHARS) return markdown;
  const tail = lastChars(markdown.trimEnd(), MAX_PARSED_CHARS);
  const lines = tail.slice(tail.slice(0, MAX_PARSED_CHARS / 2).indexOf('\n') + 1);
  let open = '';
  for (const [, fence = '', info = ''] of markdown.trimEnd().slice(0, -lines.length).matchAll(FENCE)) {
    if (!open) open = fence;
    else if (fence.startsWith(open) && !info.trim()) open = '';
  }
  return open ? `${open}\n${lines}` : lines;
}

/** Starts at a sentence, or else at a word, unless that would leave little. */
function lastWords(text: string): string {
  const end = lastChars(text, MAX_END_CHARS);
  if (end === text) return text;
  const opening = end.slice(0, MAX_END_CHARS * 0.7);
  const gap = SENTENCE_END.exec(opening) ?? /\s/.exec(opening);
  return gap ? end.slice(gap.index + gap[0].length) : end;
}

/**
 * A question counts if nothing follows it but its options. One that speaks to the user may also be followed by a few
 * remarks, such as a recommendation.
 */
function questionIn(lines: string[]): string | undefined {
  let remarks = 0;
  let hasOptions = false;
  let request: string | undefined;
  for (const line of lines.toReversed()) {
    if (line.startsWith(CODE)) continue;
    const isOption = OPTION.test(line);
    const sentences = line.split(SENTENCE_END).filter(Boolean);
    const found = sentences.findLast((sentence, at) => {
      if (!ENDS_IN_QUESTION.test(sentence)) return false;
      const isLast = !remarks && at === sentences.length - 1;
      if (isLast && !hasOptions) return true;
      return !RHETORICAL.test(sentence) && ((isLast && !isOption) || !!request || ADDRESSES_USER.test(sentence));
    });
    if (found) return found;
    if (!remarks) request ??= sentences.findLast((sentence) => ASKS_FOR_ANSWER.test(sentence));
    if (isOption) hasOptions = true;
    else if (++remarks > MAX_CLOSING_LINES) break;
  }
  return request;
}
