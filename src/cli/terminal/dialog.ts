// Draws questions in a screen's live rows. A prompt library would not let other output keep scrolling above them.
import { createInterface, type Key } from 'node:readline';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { clean, oneLine } from '../text/clean.ts';
import { paint } from '../text/output.ts';
import { wrapped } from '../text/width.ts';
import type { Keyboard } from './keyboard.ts';
import type { Screen } from './screen.ts';

/** Keys are ignored for this long before a question appears, so that earlier typing does not answer it. */
const TYPE_AHEAD_MS = 150;

export interface Option<Value> {
  label: string;
  hint?: string;
  value: Value;
  /** This option is selected at first. */
  preset?: boolean;
}

interface Form<Result> {
  rows(): string[];
  press(key: Key, finish: (result: Result) => void): void;
}

/** Asks one question at a time. Each method rejects when its `signal` aborts. */
export class Dialog {
  readonly #screen: Screen;
  readonly #keyboard: Keyboard;
  #form?: Pick<Form<unknown>, 'rows'>;

  constructor(screen: Screen, keyboard: Keyboard) {
    this.#screen = screen;
    this.#keyboard = keyboard;
  }

  /** Returns the rows of the current question, or none if there is no question. */
  rows(): string[] {
    return this.#form?.rows() ?? [];
  }

  async choose<Value>(title: string, options: Option<Value>[], signal?: AbortSignal): Promise<Value> {
    const [value] = await this.#show(this.#menu(title, options, false), signal);
    return value as Value;
  }

  chooseMany<Value>(title: string, options: Option<Value>[], signal?: AbortSignal): Promise<Value[]> {
    return this.#show(this.#menu(title, options, true), signal);
  }

  /** Reads one line of text. Returns nothing if the user presses Escape. */
  async input(title: string, signal?: AbortSignal, preset = '', isMasked = false): Promise<string | undefined> {
    // Readline does the editing; what it would draw is thrown away.
    const editor = createInterface({ input: new PassThrough(), output: new PassThrough().resume(), terminal: true });
    editor.write(oneLine(preset));
    const form: Form<string | undefined> = {
      rows: () => {
        const { cursor } = editor;
        const line = isMasked ? '•'.repeat(editor.line.length) : editor.line;
        const typed = `${paint.cyan('❯')} ${clean(line.slice(0, cursor))}▏${clean(line.slice(cursor))}`;
        return [
          ...this.#title(title),
          ...wrapped(typed, this.#screen.columns),
          paint.dim('Enter sends · Esc goes back'),
        ];
      },
      press(key, finish) {
        if (isEnter(key)) finish(editor.line.trim());
        else if (key.name === 'escape') finish(undefined);
        else if (!(key.ctrl && key.name === 'd')) editor.write(key.sequence, key);
      },
    };
    return this.#show(form, signal).finally(() => editor.close());
  }

  #title(title: string): string[] {
    return wrapped(paint.bold(title), this.#screen.columns);
  }

  #menu<Value>(title: string, options: Option<Value>[], many: boolean): Form<Value[]> {
    const presets = options.flatMap(({ preset }, index) => (preset ? index : []));
    let at = presets[0] ?? 0;
    const ticked = new Set(many ? presets : []);
    const rowsOf = ({ label, hint }: Option<Value>, index: number) => {
      const text = `${index + 1}. ${many ? `[${ticked.has(index) ? 'x' : ' '}] ` : ''}${label}`;
      const row = `${index === at ? paint.cyan(text) : text}${hint ? paint.dim(`  ${hint}`) : ''}`;
      const marker = index === at ? paint.cyan('❯ ') : '  ';
      return wrapped(row, this.#screen.columns - 5).map((part, line) => (line ? `     ${part}` : marker + part));
    };
    const keys = many ? '↑↓ moves · Space or a number ticks · Enter sends' : '↑↓ and Enter, or a number';
    return {
      rows: () => {
        const head = this.#title(title);
        const entries = options.map(rowsOf);
        const room = Math.max(1, this.#screen.rows - head.length - 2);
        const from = Math.max(0, entries.slice(0, at + 1).flat().length - room);
        return [...head, ...entries.flat().slice(from, from + room), paint.dim(keys)];
      },
      press(key, finish) {
        const numbered = /^[1-9]$/.test(key.sequence ?? '') && Number(key.sequence) <= options.length;
        if (numbered) at = Number(key.sequence) - 1;
        if (key.name === 'up' || key.name === 'k') at = (at + options.length - 1) % options.length;
        if (key.name === 'down' || key.name === 'j') at = (at + 1) % options.length;
        if (many && (numbered || key.name === 'space') && !ticked.delete(at)) ticked.add(at);
        if (!isEnter(key) && (many || !numbered)) return;
        finish(
          options.filter((_, index) => (ticked.size ? ticked.has(index) : index === at)).map(({ value }) => value),
        );
      },
    };
  }

  async #show<Result>(form: Form<Result>, signal?: AbortSignal): Promise<Result> {
    let finish: ((result: Result) => void) | undefined;
    const stopListening = this.#keyboard.listen((key) => {
      if (finish) form.press(key, finish);
      this.#screen.refresh();
    });
    try {
      await sleep(TYPE_AHEAD_MS, undefined, { signal });
      return await new Promise<Result>((resolve, reject) => {
        signal?.addEventListener('abort', () => reject(signal.reason));
        finish = (result) => {
          finish = undefined;
          resolve(result);
        };
        this.#form = form;
        this.#screen.draw();
      });
    } finally {
      stopListening();
      if (this.#form === form) this.#form = undefined;
      this.#screen.refresh();
    }
  }
}

function isEnter(key: Key): boolean {
  return key.name === 'return' || key.name === 'enter';
}
