// Parses an agent's Markdown, for the web app and for notifications.
import { Lexer, type Token, type Tokens } from 'marked';
import { isLiteralBackslash, isLiteralEmphasis, isLiteralLink, keepWholeRows } from './literal.ts';
import { type AlertKind, type MarkdownToken, syntax } from './syntax.ts';

const ALERT = /^\[!(note|tip|important|warning|caution)\][ \t]*(?:\n|$)/i;
/** This much of the text before a token is kept, which is enough to see whether the token is inside a path. */
const CONTEXT_CHARS = 200;

const literal = (raw: string): MarkdownToken => ({ type: 'escape', raw, text: raw });

export const newLexer = () => new Lexer({ ...syntax() });

/** `source` can be one block of a longer text. `definitions` holds that text's link and footnote definitions. */
export function parseMarkdown(source: string, definitions = ''): MarkdownToken[] {
  const lexer = newLexer();
  const known = lexer.blockTokens(definitions, []) as MarkdownToken[];
  const usedLinks = new Set(Object.keys(lexer.tokens.links));
  const own = lexer.lex(source) as MarkdownToken[];
  const notes = new Map([...known, ...own].flatMap((it) => (it.type === 'footnote' ? [[it.label, it.text]] : [])));

  function refineAll(tokens: Token[]): MarkdownToken[] {
    let before = '';
    return tokens.flatMap((token, at) => {
      const refined = refine(token as MarkdownToken, before, tokens[at + 1]?.raw ?? '');
      before = (before + token.raw).slice(-CONTEXT_CHARS);
      return refined;
    });
  }

  function refine(token: MarkdownToken, before: string, after: string): MarkdownToken | MarkdownToken[] {
    if ('tokens' in token && token.tokens) token.tokens = refineAll(token.tokens);
    switch (token.type) {
      case 'em':
      case 'strong':
      case 'del': {
        const mark = literal(token.raw.slice(0, (token.raw.length - token.text.length) / 2));
        return isLiteralEmphasis(token, before, after) ? [mark, ...(token.tokens as MarkdownToken[]), mark] : token;
      }
      case 'escape':
        return isLiteralBackslash(token, before) ? literal(token.raw) : token;
      case 'link':
        return isLiteralLink(token, before) ? literal(token.raw) : token;
      case 'def':
        // Markdown hides link definitions, but one that nothing refers to is a list of sources for the reader.
        return usedLinks.has(token.tag) ? [] : unusedDefinition(token);
      case 'footnote_mark':
        // If no footnote has this label, the text is a pattern such as `[^a-z]`.
        return notes.has(token.label) ? { ...token, note: notes.get(token.label) } : literal(token.raw);
      case 'blockquote':
        return asAlert(token) ?? token;
      case 'list':
        refineAll(token.items);
        return token;
      case 'table':
        keepWholeRows(token, lexer);
        for (const cell of [token.header, ...token.rows].flat()) cell.tokens = refineAll(cell.tokens);
        return token;
      default:
        return token;
    }
  }

  return refineAll(own);
}

function unusedDefinition({ raw }: Tokens.Def): MarkdownToken {
  return { type: 'paragraph', raw, text: raw, tokens: newLexer().inlineTokens(raw.trim()) };
}

function asAlert({ raw, text, tokens }: Tokens.Blockquote): MarkdownToken | undefined {
  const kind = ALERT.exec(text)?.[1]?.toLowerCase() as AlertKind | undefined;
  const [first, ...rest] = tokens;
  if (!kind || first?.type !== 'paragraph' || !first.tokens) return undefined;
  const lineEnd = first.tokens.findIndex(({ type }) => type === 'br');
  const opening = lineEnd < 0 ? [] : [{ ...first, tokens: first.tokens.slice(lineEnd + 1) }];
  return { type: 'alert', raw, kind, tokens: [...opening, ...rest] };
}

/** Collects the link definitions and footnotes that the text uses, because each block is parsed by itself. */
export function definitionsIn(blocks: string[]): string {
  const defining = blocks.filter((block) => /^ {0,3}\[(?:\^[^\]\s]+\]:|[^\]\n]+\]: *\S+( +["(].*)?\s*$)/.test(block));
  if (!defining.length) return '';
  const used = new Set(
    blocks
      .join('')
      .toLowerCase()
      .match(/(?<!^ {0,3})\[[^[\]\n]+\]|\[[^[\]\n]+\](?!:)/gm),
  );
  const isUsed = (block: string) => used.has(/\[.*?\]/.exec(block)?.[0].toLowerCase() ?? '');
  return defining
    .filter(isUsed)
    .map((block) => block.trim().slice(0, 2000))
    .join('\n\n');
}
