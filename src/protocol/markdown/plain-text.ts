import type { Token } from 'marked';
import { parseMarkdown } from './parse.ts';
import type { MarkdownToken } from './syntax.ts';

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'", nbsp: ' ' };

/** Removes the formatting from Markdown, for places that can show only plain text. */
export function withoutMarkdown(markdown: string): string {
  try {
    return wordsIn(parseMarkdown(markdown));
  } catch {
    // The text is nested so deeply that the parser overflowed the stack.
    return markdown;
  }
}

function wordsIn(tokens: Token[] = []): string {
  return (tokens as MarkdownToken[]).map(wordsOf).join('');
}

function wordsOf(token: MarkdownToken): string {
  switch (token.type) {
    case 'text':
      if (token.tokens) return `${wordsIn(token.tokens)}\n`;
      return token.text.replace(/&(#?\w+);/g, (entity, name: string) => ENTITIES[name] ?? entity);
    case 'escape':
    case 'codespan':
    case 'image':
    case 'html':
      return token.text;
    case 'math':
      return token.isDisplay ? `\n${token.text}\n` : token.text;
    case 'code':
      return `${token.text}\n`;
    case 'em':
    case 'strong':
    case 'del':
    case 'link':
      return wordsIn(token.tokens);
    case 'list':
      return wordsIn(token.items);
    case 'table':
      return [token.header, ...token.rows]
        .map((row) => `${row.map((cell) => wordsIn(cell.tokens)).join(', ')}\n`)
        .join('');
    case 'footnote_mark':
      return '';
    default:
      return `${'tokens' in token ? wordsIn(token.tokens) : ''}\n`;
  }
}
