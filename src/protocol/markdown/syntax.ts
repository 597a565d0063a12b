// The syntax that agents use beyond GitHub Flavored Markdown: mathematics, footnotes and alerts.
import { Marked, type MarkedOptions, type MarkedToken, type Token, type TokenizerExtension } from 'marked';

export type AlertKind = 'note' | 'tip' | 'important' | 'warning' | 'caution';

export type MarkdownToken =
  | MarkedToken
  | { type: 'math'; raw: string; text: string; isDisplay: boolean }
  | { type: 'footnote'; raw: string; label: string; text: string; tokens: Token[] }
  | { type: 'footnote_mark'; raw: string; label: string; note?: string }
  | { type: 'alert'; raw: string; kind: AlertKind; tokens: Token[] };

const MAX_PARAGRAPH_CHARS = 3000;
const MATH_BLOCK = /^ {0,3}(?:\$\$|\\\[) *\n((?:.+\n){0,200}?) *(?:\$\$|\\\]) *(?:\n|$)/;
/** While a formula streams in, its lines must not be taken for lists and headings. */
const OPEN_MATH_BLOCK = /^ {0,3}(?:\$\$|\\\[) *\n(?:.+\n){0,200}.*$/;
const FOOTNOTE = /^ {0,3}\[\^([^\]\s]{1,50})\]: *(.*(?:\n(?!\[\^|[-*+>#`]|\d+\. ).+|\n\n {4}.+)*)/;
const BLOCK_START = /\n {0,3}(?:(?:\$\$|\\\[) *\n|\[\^[^\]\s]{1,50}\]:)/;

const DISPLAY_MATH = /^(?:\$\$([^$`]{1,2000})\$\$|\\\[([^`]{1,2000}?)\\\])/;
/**
 * As in Pandoc, an opening dollar sign must be followed by text, and a closing one must follow text and not start a
 * word. This keeps prices from being read as formulas.
 */
const INLINE_MATH = /^(?:\$(?!\s)((?:\\.|[^$`\\\n]){1,500})\$(?![\w({$])|\\\(([^`\n]{1,500}?)\\\))/;

function isFormula(text: string, raw: string): boolean {
  if (/^\$[^$]/.test(raw) && /[\s/:,("'-]$/.test(text)) return false;
  if (/\\[a-z]{2}|[=^]/i.test(text)) return true;
  const isProse = /[a-z]{2,}[,.]? +[a-z]{2,}|^\d[\d,.]*\w*,? +[a-z]{2}/i.test(text);
  // Without other signs of mathematics, `\[ ... \]` is more often a pair of escaped brackets than a formula.
  return !isProse && !raw.startsWith('\\[');
}

const blocks: TokenizerExtension = {
  name: 'blocks',
  level: 'block',
  start(source) {
    // Only this paragraph is searched, or a long text would be read once for each of its paragraphs.
    const [paragraph = ''] = source.slice(0, MAX_PARAGRAPH_CHARS).split('\n\n', 1);
    const at = paragraph.search(BLOCK_START);
    return at < 0 ? undefined : at + 1;
  },
  tokenizer(source) {
    const math = MATH_BLOCK.exec(source);
    if (math) return { type: 'math', raw: math[0], text: math[1], isDisplay: true };
    const open = OPEN_MATH_BLOCK.exec(source)?.[0];
    if (open) return { type: 'html', raw: open, text: open, block: true };
    const [raw, label, text = ''] = FOOTNOTE.exec(source) ?? [];
    return raw ? { type: 'footnote', raw, label, text, tokens: this.lexer.inline(text) } : undefined;
  },
};

const spans: TokenizerExtension = {
  name: 'spans',
  level: 'inline',
  start: (source) => source.indexOf('$'),
  tokenizer(source, earlier) {
    if (!/^[$\\[]/.test(source)) return undefined;
    const mark = /^\[\^([^\]\s]{1,50})\](?!\()/.exec(source);
    if (mark) return { type: 'footnote_mark', raw: mark[0], label: mark[1] };
    if (/[\w/$]/.test(earlier.at(-1)?.raw.at(-1) ?? '')) return undefined;
    const display = DISPLAY_MATH.exec(source);
    const [raw, inDollars, inBrackets] = display ?? INLINE_MATH.exec(source) ?? [];
    const text = inDollars ?? inBrackets ?? '';
    return raw && isFormula(text, raw) ? { type: 'math', raw, text, isDisplay: !!display } : undefined;
  },
};

let options: MarkedOptions | undefined;

/** The options are made on first use, so that the daemon starts without loading the parser. */
export function syntax(): MarkedOptions {
  options ??= new Marked({
    gfm: true,
    breaks: true,
    extensions: [blocks, spans],
    // A log line such as `[ERROR]: failed` defines no link. `false` leaves the line to marked's own rule.
    tokenizer: { def: (source) => (/^ {0,3}\[[^\]]{1,999}\]:\s*\S{0,200}[/:#.]\w/.test(source) ? false : undefined) },
  }).defaults;
  return options;
}
