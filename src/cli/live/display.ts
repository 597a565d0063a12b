import type { Thread } from '../../protocol/records.ts';
import { Printer } from '../render/printer.ts';
import { activityText, askingChildLines, runningTasks, SPINNER_MS, statusText } from '../render/status.ts';
import { Dialog } from '../terminal/dialog.ts';
import { type AskOptions, Keyboard } from '../terminal/keyboard.ts';
import { Screen } from '../terminal/screen.ts';
import { excerpt } from '../text/format.ts';
import { isTerminal, jsonLine, paint, write } from '../text/output.ts';
import type { FeedEvent } from './events.ts';

export interface DisplayOptions extends AskOptions {
  verbose?: boolean;
  /** Prints only the agent's text and the requests that need an answer. */
  quiet?: boolean;
}

/** What stdout gets when it is not a terminal: the whole transcript, only the agent's text, or nothing. */
export type Product = 'transcript' | 'text' | 'nothing';

/** Decides which stream gets what, and owns the terminal while a thread is followed. */
export class Display {
  readonly printer: Printer;
  readonly dialog?: Dialog;
  readonly keyboard?: Keyboard;
  /** Whether a status can be kept below the output. */
  readonly isLive: boolean;
  readonly #product: Product;
  readonly #options: DisplayOptions;
  #animation?: NodeJS.Timeout;
  #announced?: string;
  #asking: string[] = [];

  constructor(product: Product, options: DisplayOptions) {
    const { stdout, stderr } = process;
    const isAllOnStdout = !options.json && (product === 'transcript' || (product === 'text' && isTerminal(stdout)));
    const screen = new Screen(isAllOnStdout ? stdout : stderr);
    this.#product = product;
    this.#options = options;
    this.printer = new Printer(screen, { verbose: options.verbose, textStream: isAllOnStdout ? undefined : stdout });
    // A pipe may lead to the same terminal, where redrawing would erase what its reader printed.
    this.isLive = screen.isTerminal && !options.json && (isAllOnStdout || product === 'nothing');
    this.keyboard = Keyboard.of(screen, options);
    this.dialog = this.keyboard && new Dialog(screen, this.keyboard);
  }

  show(event: FeedEvent): void {
    const { json, quiet } = this.#options;
    if (this.#product === 'nothing') return;
    const isText = event.type === 'delta' || (event.type === 'item' && event.item.kind === 'text');
    if (json) write(process.stdout, jsonLine(event));
    else if (!quiet || isText || event.type === 'item.dropped') this.printer.handle(event);
  }

  remark(lines: string[]): void {
    if (!this.#options.json && !this.#options.quiet) this.printer.print('mark', lines.map(paint.dim));
  }

  /** Starts showing `status` below the output. A question replaces it while the question is open. */
  open(status: () => string[]): void {
    const { screen } = this.printer;
    screen.liveRows = () => {
      const question = this.dialog?.rows() ?? [];
      const below = question.length || !this.isLive ? question : status();
      return [...this.printer.pendingRows(), ...(below.length ? ['', ...below] : [])];
    };
    if (this.isLive) this.#animation = setInterval(() => screen.refresh(), SPINNER_MS);
  }

  /** Refreshes the status row. Without one, it prints a line each time that the reason for waiting changes. */
  update(thread: Thread): void {
    const asking = askingChildLines(thread);
    const fresh = asking.filter((line) => !this.#asking.includes(line));
    this.#asking = asking;
    this.printer.print('work', fresh.map(paint.yellow));
    if (this.isLive) return this.printer.screen.refresh();
    const { activity, status, continuationDue } = thread;
    const isOnTasks = status === 'background' && !continuationDue;
    const reason = activity ? JSON.stringify(activity) : isOnTasks ? 'tasks' : undefined;
    if (reason === this.#announced) return;
    this.#announced = reason;
    if (activity) this.remark([activityText(activity)]);
    else if (isOnTasks) {
      const titles = runningTasks(thread)
        .filter(({ isDevServer }) => !isDevServer)
        .map(({ title }) => excerpt(title, 40));
      this.remark([`${statusText(thread)}: ${titles.join(', ')}`]);
    }
  }

  close(): void {
    clearInterval(this.#animation);
    this.printer.endProse();
    this.printer.screen.close();
  }
}
