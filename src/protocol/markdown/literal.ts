// Agents write paths, patterns and arithmetic with no backticks, and Markdown would take their characters for marks.
import type { Lexer, Tokens } from 'marked';

/** `before` and `after` are the source on either side of the token. */
export function isLiteralEmphasis({ raw, text }: Pick<Tokens.Em, 'raw' | 'text'>, before: string, after: string) {
  if (raw.startsWith('~')) return !raw.startsWith('~~');
  // `__init__`
  if (raw.startsWith('_')) return /^__\w+__$/.test(raw);
  const around = (before.at(-1) ?? ' ') + text.charAt(0);
  return (
    // `2*3*4` and `(a+b)*(c+d)*e`
    /^[a-z\d)\]][!-~]/i.test(around) ||
    // `src/*.ts`, `count(*)` and `"*"`
    /^(?:[!-~][./),;\]]|""|'')$/.test(around.replace(/^[("[]([./])/, ' $1')) ||
    // `*.test.*` and `**/dist/**`
    /^[./].*[./]$/.test(text) ||
    // `char *a = b*c`
    (raw.length === text.length + 2 && /^[a-z\d]/i.test(after))
  );
}

/** A backslash escapes only what could be a mark, and nothing in a Windows path. */
export function isLiteralBackslash({ text }: Tokens.Escape, before: string): boolean {
  if (/(?:^|\W)[a-z]:(?:\\\S*)?$/i.test(before)) return true;
  return !/[*_`~#|[\]<>$!&+-]/.test(text) && !(text === '.' && /(?:^|\s)\d+$/.test(before));
}

/** As in `handlers[name](event)`. */
export function isLiteralLink({ href, raw }: Tokens.Link, before: string): boolean {
  return raw.startsWith('[') && /[\w\])]$/.test(before) && !/^https?:/.test(href);
}

/** A row with more cells than the header would lose the rest. Mostly, a pipe in code was taken for a border. */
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
