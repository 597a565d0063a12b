import { isLiteralEmphasis } from '../../protocol/markdown/literal.ts';
import { paint } from '../text/output.ts';
import { wrapped } from '../text/width.ts';

/** When an unfinished line grows beyond this, its full rows are printed for good, so that redrawing it stays cheap. */
const MAX_PENDING_CHARS = 400;
const FENCE = /^\s*(`{3,}|~{3,})(.*)$/;
const LIST_MARK = /^ {0,12}(?:[-*+]|\d{1,3}[.)]) /;

/**
 * Formats Markdown as it streams, with word wrap, list indentation and emphasis. It works one line at a time, which a
 * full parser cannot. Code and tables are left for the terminal to wrap, so that they can be copied.
 */
export class MarkdownStream {
  readonly #columns: () => number;
  #pending = '';
  /** The indentation of the pending line's remaining rows, once some of its rows have been printed. */
  #hang?: number;
  #fence?: string;

  constructor(columns: () => number, isAllCode = false) {
    this.#columns = columns;
    // No line can match this fence, so the whole text stays code.
    if (isAllCode) this.#fence = '\n';
  }

  /** Takes text without control characters, and returns the rows that are now final. */
  push(text: string): string[] {
    const rows: string[] = [];
    for (const [index, line] of text.split('\n').entries()) {
      if (index > 0) rows.push(...this.#endLine());
      for (let at = 0; at < line.length; at += MAX_PENDING_CHARS) {
        if (this.#pending.length > MAX_PENDING_CHARS) rows.push(...this.#shed());
        this.#pending += line.slice(at, at + MAX_PENDING_CHARS);
      }
    }
    return rows;
  }

  /** Returns the rows of the unfinished line. */
  pendingRows(): string[] {
    return this.#pending ? this.#layOut(this.#pending, true).rows : [];
  }

  end(): string[] {
    const rows = this.#pending ? this.#endLine() : [];
    this.#fence = undefined;
    return rows;
  }

  #endLine(): string[] {
    const [, mark, rest] = (this.#hang === undefined && FENCE.exec(this.#pending)) || [];
    const opens = mark && !this.#fence && !rest?.includes('`');
    const closes = mark && this.#fence && mark.startsWith(this.#fence) && !rest?.trim();
    const rows = opens || closes ? [paint.dim(this.#pending)] : this.#layOut(this.#pending, false).rows;
    if (opens || closes) this.#fence = opens ? mark : undefined;
    this.#pending = '';
    this.#hang = undefined;
    return rows;
  }

  #shed(): string[] {
    // The end is held back, because the last word may be incomplete and half an emoji cannot be measured.
    const cut = this.#pending.search(/ ?[^ ]{0,20}$/u);
    const { rows, hang } = this.#layOut(this.#pending.slice(0, cut), true);
    // Only zero-width text can make a single row this long. It is printed anyway, so that the buffer stays bounded.
    const isStuck = rows.length === 1 && this.#pending.length > 10 * MAX_PENDING_CHARS;
    if (rows.length === 1 && !isStuck) return [];
    this.#pending = (isStuck ? '' : (rows.pop() ?? '').slice(hang)) + this.#pending.slice(cut);
    this.#hang = hang;
    return rows;
  }

  #layOut(line: string, mustFit: boolean): { rows: string[]; hang: number } {
    const columns = this.#columns();
    if (this.#fence || line.startsWith('|')) {
      const whole = this.#fence ? line : emphasised(line);
      return { rows: mustFit ? wrapped(whole, columns) : [whole], hang: 0 };
    }
    const lead = this.#hang === undefined ? (LIST_MARK.exec(line)?.[0] ?? '') : ' '.repeat(this.#hang);
    const body = this.#hang === undefined ? line.slice(lead.length) : line;
    const hang = lead.length;
    const rows = wrapped(emphasised(body), Math.max(5, columns - hang)).map((row, index) =>
      index ? ' '.repeat(hang) + row : lead + row,
    );
    return { rows, hang };
  }
}

function emphasised(line: string): string {
  if (/^#{1,6} /.test(line)) return paint.bold(line);
  return line.replace(
    /(`[^`]+`)|(?<![\w*])\*\*(?=\S)([^*]+)(?<=\S)\*\*(?![\w*])/g,
    (raw, code?: string, text = '', at = 0) => {
      if (code) return paint.cyan(code);
      return isLiteralEmphasis({ raw, text }, line.slice(0, at), '') ? raw : paint.bold(text);
    },
  );
}

/** Formats a complete text. */
export function markdownRows(text: string, columns: number): string[] {
  if (columns === Infinity) return text ? text.trimEnd().split('\n') : [];
  const stream = new MarkdownStream(() => columns);
  return [...stream.push(text), ...stream.end()];
}
