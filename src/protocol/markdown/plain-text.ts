import type { Token } from 'marked';
import { parseMarkdown } from './parse.ts';
import type { MarkdownToken } from './syntax.ts';

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'", nbsp: ' ' };

/** Lets a caller mark the parts that are not the writer's running prose. */
interface Marks {
  code(text: string, isBlock: boolean): string;

  table(words: string): string;
  item(words: string): string;
}

const same = (text: string) => text;

/** Removes the formatting from Markdown, for places that can show only plain text. */
export function withoutMarkdown(markdown: string, marks: Marks = { code: same, table: same, item: same }): string {
  const wordsIn = (tokens: Token[] = []): string => (tokens as MarkdownToken[]).map(wordsOf).join('');

  function wordsOf(token: MarkdownToken): string {
    switch (token.type) {
      case 'text':
        if (token.tokens) return `${wordsIn(token.tokens)}\n`;
        return token.text.replace(/&(#?\w+);/g, (entity, name: string) => ENTITIES[name] ?? entity);
      case 'escape':
      case 'image':
      case 'html':
        return token.text;
      case 'codespan':
        return marks.code(token.text, false);
      case 'math':
        return token.isDisplay ? `\n${token.text}\n` : token.text;
      case 'code':
        return `${marks.code(token.text, true)}\n`;
      case 'em':
      case 'strong':
      case 'del':
      case 'link':
        return wordsIn(token.tokens);
      case 'list':
        return token.items.map((item) => marks.item(wordsIn([item]))).join('');
      case 'table':
        return marks.table(
          [token.header, ...token.rows]
            .map((row) => `${row.map((cell) => wordsIn(cell.tokens)).join(', ')}\n`)
            .join(''),
        );
      case 'footnote_mark':
        return '';
      default:
        return `${'tokens' in token ? wordsIn(token.tokens) : ''}\n`;
    }
  }

  try {
    return wordsIn(parseMarkdown(markdown));
  } catch {
    // The text is nested so deeply that the parser overflowed the stack.
    return markdown;
  }
}
