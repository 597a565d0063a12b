// Agents write paths, patterns and arithmetic without backticks. These checks keep them from being read as formatting.
import type { Lexer, Tokens } from 'marked';

/** Whether emphasis marks are really plain text. `before` and `after` are the source on either side of the token. */
export function isLiteralEmphasis({ raw, text }: Pick<Tokens.Em, 'raw' | 'text'>, before: string, after: string) {
  if (raw.startsWith('~')) return !raw.startsWith('~~');
  // A name such as `__init__` is not bold text.
  if (raw.startsWith('_')) return /^__\w+__$/.test(raw);
  const around = (before.at(-1) ?? ' ') + text.charAt(0);
  return (
    // Arithmetic, such as `2*3*4` and `(a+b)*(c+d)*e`.
    /^[a-z\d)\]][!-~]/i.test(around) ||
    // A wildcard, such as `src/*.ts`, `count(*)` and `"*"`.
    /^(?:[!-~][./),;\]]|""|'')$/.test(around.replace(/^[("[]([./])/, ' $1')) ||
    // A glob pattern, such as `*.test.*` and `**/dist/**`.
    /^[./].*[./]$/.test(text) ||
    // C code, such as `char *a = b*c`.
    (raw.length === text.length + 2 && /^[a-z\d]/i.test(after))
  );
}

/** A backslash is plain text in a Windows path, and before a character that could not be Markdown formatting. */
export function isLiteralBackslash({ text }: Tokens.Escape, before: string): boolean {
  if (/(?:^|\W)[a-z]:(?:\\\S*)?$/i.test(before)) return true;
  return !/[*_`~#|[\]<>$!&+-]/.test(text) && !(text === '.' && /(?:^|\s)\d+$/.test(before));
}

/** Whether a link is really code, such as `handlers[name](event)`. */
export function isLiteralLink({ href, raw }: Tokens.Link, before: string): boolean {
  return raw.startsWith('[') && /[\w\])]$/.test(before) && !/^https?:/.test(href);
}

/**
 * Marked drops the cells that a row has beyond its header. The usual cause is a pipe inside code that was read as a
 * cell border, so such rows are split again.
 */
export function keepWholeRows({ raw, header, rows }: Tokens.Table, lexer: Lexer): void {
  for (const [at, line] of raw.trim().split('\n').slice(2).entries()) {
    const inner = line.trim().replace(/^\||(?<!\\)\|$/g, '');
    if (inner.split(/(?<!\\)\|/).length <= header.length) continue;
    const texts = [...`${inner}|`.matchAll(/((?:\\.|`[^`]*`|[^|])*)\|/g)].map(([, text = '']) => text);
    for (const [column, cell] of (rows[at] ?? []).entries()) {
      const text = texts.slice(column, column === header.length - 1 ? undefined : column + 1).join('|');
      cell.tokens = lexer.inlineTokens(text.trim().replaceAll('\\|', '|'));
    }
  }
}
