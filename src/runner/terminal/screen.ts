// An emulator keeps the terminal's screen contents, so that a viewer can join at any moment.
import { SerializeAddon } from '@xterm/addon-serialize';
import xterm from '@xterm/headless';
import { LIMITS } from '../../protocol/limits.ts';
import type { TerminalSize } from '../../protocol/terminal.ts';

const ESC = '\\x1b';
const MAX_SEQUENCE_CHARS = 4096;
const UNFINISHED = new RegExp(`${ESC}(?:\\[[0-?]*[ -/]*|[\\]P][^\\x07${ESC}]*${ESC}?|[ -/]*)$`);
/** Matches queries to the terminal, which only the emulator may answer, and key encodings that the emulator lacks. */
const NOT_FOR_VIEWERS = new RegExp(
  `${ESC}(?:\\[(?:[>=]?0?c|\\??\\d+n|\\??\\d+\\$p|>0?q|(?:1[13-9]|2[01])t|[?<=>][\\d;]*[mu])` +
    `|P[$+]q[^${ESC}]*${ESC}\\\\|\\]\\d+;(?:\\w*;)?\\?(?:\\x07|${ESC}\\\\))`,
  'g',
);
const ALTERNATE_SCREEN = '\x1b[?1049h';

/** State that xterm 6.0 has internally but neither exposes nor serializes. */
interface Core {
  buffer: { scrollTop: number; scrollBottom: number };
  coreService: { isCursorHidden: boolean };
  coreMouseService: { activeEncoding: string };
}

export class Screen {
  readonly #terminal: xterm.Terminal;
  readonly #serializer = new SerializeAddon();
  #unfinished = '';

  /** Only the emulator answers a program's queries, so there is exactly one answer however many viewers there are. */
  constructor({ cols, rows }: TerminalSize, answer: (text: string) => void) {
    const scrollback = LIMITS.terminalScrollbackLines;
    this.#terminal = new xterm.Terminal({ cols, rows, scrollback, allowProposedApi: true, logLevel: 'off' });
    this.#terminal.loadAddon(this.#serializer);
    this.#terminal.onData(answer);
  }

  get size(): TerminalSize {
    return { cols: this.#terminal.cols, rows: this.#terminal.rows };
  }

  resize({ cols, rows }: TerminalSize): void {
    this.#terminal.resize(cols, rows);
  }

  /** Calls `shown` with the viewers' output once `snapshot` includes it. An escape sequence is never split. */
  write(output: string, shown: (text: string) => void): void {
    const all = this.#unfinished + output;
    this.#unfinished = UNFINISHED.exec(all.slice(-MAX_SEQUENCE_CHARS))?.[0] ?? '';
    const whole = all.slice(0, all.length - this.#unfinished.length);
    this.#terminal.write(whole, () => shown(whole.replace(NOT_FOR_VIEWERS, '')));
  }

  /** The scrollback and the screen as plain text, with wrapped lines joined. */
  text(): string {
    const { active } = this.#terminal.buffer;
    const rows = Array.from({ length: active.length }, (_, at) => active.getLine(at));
    const lines = rows.map((row) => `${row?.isWrapped ? '' : '\n'}${row?.translateToString(true) ?? ''}`);
    return lines.join('').replace(/^\n+/, '').trimEnd();
  }

  /** Returns the output that brings a freshly reset terminal of the same size to the current state. */
  snapshot(): string {
    const { rows, modes, buffer } = this.#terminal;
    const { buffer: region, coreService, coreMouseService } = Reflect.get(this.#terminal, '_core') as Core;
    const hasRegion = region.scrollTop > 0 || region.scrollBottom < rows - 1;
    const row = buffer.active.cursorY - (modes.originMode ? region.scrollTop : 0);
    return [
      // The serializer does not reset the colours before it switches to the alternate screen.
      this.#serializer.serialize().replace(ALTERNATE_SCREEN, `\x1b[0m${ALTERNATE_SCREEN}`),
      hasRegion ? `\x1b[${region.scrollTop + 1};${region.scrollBottom + 1}r` : '',
      `\x1b[${row + 1};${buffer.active.cursorX + 1}H`,
      coreService.isCursorHidden ? '\x1b[?25l' : '',
      coreMouseService.activeEncoding === 'SGR' ? '\x1b[?1006h' : '',
    ].join('');
  }
}
