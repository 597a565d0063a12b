import { isTerminal, write } from '../text/output.ts';
import { fitted, widthOf } from '../text/width.ts';
import { isInForeground } from './foreground.ts';

const FRAME_MS = 16;

/**
 * Shows scrolling output above a few live rows, which are redrawn in place. Drawing is batched into frames, so its cost
 * does not grow with the number of deltas. If the stream is not a terminal, there are no live rows.
 */
export class Screen {
  readonly stream: NodeJS.WriteStream;
  readonly isTerminal: boolean;
  /** This function is called for each frame. */
  liveRows: () => string[] = () => [];
  #unwritten = '';
  #drawn: string[] = [];
  #frame?: NodeJS.Timeout;

  constructor(stream: NodeJS.WriteStream) {
    this.stream = stream;
    this.isTerminal = isTerminal(stream) && isInForeground();
  }

  /** The last column is left unused, because terminals differ in when they wrap there. */
  get columns(): number {
    return Math.max(10, (this.stream.columns || 80) - 1);
  }

  get rows(): number {
    return Math.max(3, (this.stream.rows || 24) - 1);
  }

  print(lines: string[]): void {
    const text = lines.map((line) => `${line}\n`).join('');
    if (!this.isTerminal) return void write(this.stream, text);
    this.#unwritten += text;
    this.refresh();
  }

  refresh(): void {
    if (this.isTerminal) this.#frame ??= setTimeout(() => this.draw(), FRAME_MS);
  }

  draw(): void {
    clearTimeout(this.#frame);
    this.#frame = undefined;
    if (!this.isTerminal) return;
    // Live rows are limited to the window's height, because a row that has scrolled off the top cannot be erased.
    const live = this.liveRows()
      .slice(-this.rows)
      .map((row) => fitted(row.replaceAll('\t', '    '), this.columns));
    const drawing = live.map((row) => `${row}\n`).join('');
    if (!this.#unwritten && drawing === this.#drawn.map((row) => `${row}\n`).join('')) return;
    write(this.stream, this.#eraser() + this.#unwritten + drawing);
    this.#unwritten = '';
    this.#drawn = live;
  }

  /** Writes pending output and removes the live rows until the next frame. */
  clear(): void {
    const { liveRows } = this;
    this.liveRows = () => [];
    this.draw();
    this.liveRows = liveRows;
  }

  close(): void {
    this.liveRows = () => [];
    this.draw();
  }

  #eraser(): string {
    // If the window was narrowed since the last frame, a row may now take several lines.
    const height = this.#drawn.reduce((sum, row) => sum + (Math.ceil(widthOf(row) / (this.columns + 1)) || 1), 0);
    return height ? `\r\x1b[${height}A\x1b[J` : '';
  }
}
