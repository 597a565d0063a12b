import type { Item, ItemOf, TurnRecord } from '../../protocol/records.ts';
import type { FeedEvent } from '../live/events.ts';
import { MarkdownStream } from '../terminal/markdown.ts';
import type { Screen } from '../terminal/screen.ts';
import { StreamCleaner } from '../text/clean.ts';
import { paint, write } from '../text/output.ts';
import * as lines from './items.ts';

export interface PrinterOptions {
  verbose?: boolean;
  /** If set, the agent's text goes to this stream unformatted, and the screen gets everything else. */
  textStream?: NodeJS.WriteStream;
}

/** Lines of the same kind stay together, and a blank line separates different kinds. */
type Block = 'text' | 'work' | 'mark';

interface Prose {
  id: string;
  kind: 'text' | 'reasoning' | 'output';
  cleaner: StreamCleaner;
  /** This is absent if the text is written unformatted. */
  markdown?: MarkdownStream;
  stream: NodeJS.WriteStream;
  hasBegun: boolean;
}

/** Prints a thread's events as a transcript. */
export class Printer {
  readonly screen: Screen;
  readonly #options: PrinterOptions;
  #block?: Block;
  #prose?: Prose;
  /** The stream whose last line is unfinished. */
  #midLine?: NodeJS.WriteStream;
  #hasText = false;
  /** Tool calls that started a task. They are not printed, because the task's own lines say the same. */
  readonly #taskCalls = new Set<string>();
  /** Tool calls whose diff was printed with their approval. */
  readonly #approvedCalls = new Set<string>();
  #startedAs?: TurnRecord['origin'];
  #printedPlan?: string;
  #printedEntries: lines.PlanEntries = [];
  #isUnderPlan = false;

  constructor(screen: Screen, options: PrinterOptions = {}) {
    this.screen = screen;
    this.#options = options;
  }

  get layout(): lines.Layout {
    const { screen } = this;
    return { columns: screen.isTerminal ? screen.columns : Infinity, verbose: this.#options.verbose ?? false };
  }

  handle(event: FeedEvent): void {
    switch (event.type) {
      case 'thread':
        return this.print('mark', lines.headerLines(event.thread));
      case 'turn.started':
        this.#startedAs = event.turn.origin;
        if (event.turn.origin === 'agent') this.print('text', [lines.continuationLine(event.turn)], true);
        return;
      case 'turn.cause':
        // A turn that seemed to answer a message can prove to be the agent's own.
        return this.print('work', [
          (this.#startedAs === 'user' ? lines.continuationLine : lines.causeLine)(event.turn),
        ]);
      case 'turn.ended':
        this.endProse();
        return this.print('mark', lines.turnEndLines(event.turn));
      case 'delta':
        if (event.kind === 'text' || this.#options.verbose) this.#stream(event.itemId, event.kind, event.text);
        return;
      case 'output':
        return this.#stream(event.taskId, 'output', event.text);
      case 'item':
        return this.#item(event.item);
      case 'item.dropped':
        if (this.#prose?.id === event.itemId) this.endProse();
        return this.print('work', [paint.yellow('! The agent discarded the text above.')]);
      case 'task.started':
        if (event.task.itemId && !event.task.threadId) this.#taskCalls.add(event.task.itemId);
        return this.print('work', [lines.taskStartLine(event.task)]);
      case 'task.ended':
        return this.print('work', lines.taskEndLines(event.task, this.layout));
      // Requests are printed by `RequestPrompter`, not here.
      case 'request.opened': {
        const { request } = event;
        if (request.kind === 'approval' && request.diffs && request.itemId) this.#approvedCalls.add(request.itemId);
        return;
      }
      case 'request.closed':
        return;
    }
  }

  print(block: Block, rows: string[], apart = false): void {
    if (!rows.length) return;
    if (this.#midLine === this.screen.stream) this.#endLine();
    this.screen.print(this.#block && (apart || block !== this.#block) ? ['', ...rows] : rows);
    this.#block = block;
    this.#isUnderPlan = false;
  }

  /** A plan arrives both as an item and in its request. This is true only the first time, so it prints once. */
  isNewPlan(text: string): boolean {
    const isNew = text !== this.#printedPlan;
    this.#printedPlan = text;
    return isNew;
  }

  /** The line that is still streaming, for the screen's live rows. */
  pendingRows(): string[] {
    const prose = this.#prose;
    const rows = prose?.markdown?.pendingRows() ?? [];
    if (!prose || !rows.length) return [];
    return [...(prose.hasBegun && this.#block === 'text' ? [] : ['']), ...painted(prose, rows)];
  }

  endProse(): void {
    const prose = this.#prose;
    if (!prose) return;
    this.#write(prose, prose.cleaner.end());
    if (prose.markdown) this.#printRows(prose, prose.markdown.end());
    this.#endLine();
    this.#prose = undefined;
  }

  #item(item: Item): void {
    switch (item.kind) {
      case 'text':
      case 'reasoning':
        if (this.#prose?.id === item.id) this.endProse();
        return;
      case 'user':
        return this.print('text', lines.userLines(item, this.layout), true);
      case 'tool':
        if (this.#taskCalls.delete(item.id) && item.status !== 'failed' && !this.#options.verbose) return;
        return this.print('work', lines.toolLines(item, this.layout, !this.#approvedCalls.delete(item.id)));
      case 'plan':
        return this.#plan(item);
      case 'notice':
        return this.print('work', lines.noticeLines(item, this.layout));
      default:
        item satisfies never;
    }
  }

  #plan(item: ItemOf<'plan'>): void {
    if (item.text && !item.entries && !this.isNewPlan(item.text)) return;
    const [heading = '', ...body] = lines.planLines(item, this.#printedEntries, this.layout);
    this.#printedEntries = item.entries ?? this.#printedEntries;
    if (!body.length) return;
    this.print('work', this.#isUnderPlan && !item.text ? body : [heading, ...body]);
    this.#isUnderPlan = true;
  }

  #stream(id: string, kind: Prose['kind'], text: string): void {
    if (this.#prose?.id !== id) this.endProse();
    const { screen } = this;
    const stream = (kind !== 'reasoning' && this.#options.textStream) || screen.stream;
    const isLaidOut = stream === screen.stream && screen.isTerminal;
    this.#prose ??= {
      id,
      kind,
      stream,
      cleaner: new StreamCleaner(),
      markdown: isLaidOut ? new MarkdownStream(() => screen.columns, kind === 'output') : undefined,
      hasBegun: false,
    };
    this.#write(this.#prose, this.#prose.cleaner.push(text));
  }

  #write(prose: Prose, text: string): void {
    if (!text) return;
    if (prose.markdown) {
      this.#printRows(prose, prose.markdown.push(text));
      this.screen.refresh();
      return;
    }
    const isShared = prose.stream === this.screen.stream;
    const follows = isShared ? this.#block !== undefined : this.#hasText;
    write(prose.stream, follows && !prose.hasBegun ? `\n${text}` : text);
    prose.hasBegun = true;
    this.#isUnderPlan = false;
    if (isShared) this.#block = 'text';
    else this.#hasText = true;
    this.#midLine = text.endsWith('\n') ? undefined : prose.stream;
  }

  #printRows(prose: Prose, rows: string[]): void {
    this.print('text', painted(prose, rows), !prose.hasBegun);
    prose.hasBegun ||= rows.length > 0;
  }

  #endLine(): void {
    if (this.#midLine) write(this.#midLine, '\n');
    this.#midLine = undefined;
  }
}

function painted({ kind }: Prose, rows: string[]): string[] {
  return kind === 'reasoning' ? rows.map((row) => paint.dim(paint.italic(row))) : rows;
}
