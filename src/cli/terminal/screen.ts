import { isTerminal, write } from '../text/output.ts';
import { fitted, widthOf } from '../text/width.ts';
import { isInForeground } from './foreground.ts';

const FRAME_MS = 16;

/**
 * Output that scrolls, above a few live rows that are redrawn in place. Drawing is batched, so its cost follows the
 * time that passes and not the number of deltas. Off a terminal there are no live rows.
 */
export class Screen {
  readonly stream: NodeJS.WriteStream;
  readonly isTerminal: boolean;
  /** Asked for at each frame. */
  liveRows: () => string[] = () => [];
  #unwritten = '';
  #drawn: string[] = [];
  #frame?: NodeJS.Timeout;

  constructor(stream: NodeJS.WriteStream) {
    this.stream = stream;
    this.isTerminal = isTerminal(stream) && isInForeground();
  }

  /** One short of the edge, where terminals differ on when they wrap. */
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
    // A row that has scrolled off the top could not be erased.
    const live = this.liveRows()
      .slice(-this.rows)
      .map((row) => fitted(row.replaceAll('\t', '    '), this.columns));
    const drawing = live.map((row) => `${row}\n`).join('');
    if (!this.#unwritten && drawing === this.#drawn.map((row) => `${row}\n`).join('')) return;
    write(this.stream, this.#eraser() + this.#unwritten + drawing);
    this.#unwritten = '';
    this.#drawn = live;
  }

  /** Writes what is pending and takes the live rows away, until the next frame. */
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
    // A window that was narrowed since has reflowed the rows.
    const height = this.#drawn.reduce((sum, row) => sum + (Math.ceil(widthOf(row) / (this.columns + 1)) || 1), 0);
    return height ? `\r\x1b[${height}A\x1b[J` : '';
  }
}
