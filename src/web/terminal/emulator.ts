// Creates an xterm terminal that fits its container and matches the page's theme.
import '@xterm/xterm/css/xterm.css';
import { FitAddon } from '@xterm/addon-fit';
import { type ITheme, Terminal } from '@xterm/xterm';
import { LIMITS } from '../../protocol/limits.ts';
import type { TerminalSize } from '../../protocol/terminal.ts';
import { isPressed, KEYS } from '../commands/keys.ts';

const FONT_PX = 13;
const FONT = '"Geist Mono Variable", ui-monospace, monospace'; // not translated: fonts
const THEMES: Record<'light' | 'dark', ITheme> = {
  light: { background: '#f6f6f4', foreground: '#1d1d1f', cursor: '#1d1d1f', selectionBackground: '#1663c440' },
  dark: { background: '#1b1b1e', foreground: '#ececee', cursor: '#ececee', selectionBackground: '#72b1ff50' },
};

/** xterm measures its cells only once, so the font must be loaded first. */
export const fontLoaded = document.fonts.load(`${FONT_PX}px ${FONT}`).catch(() => {});

export type Emulator = ReturnType<typeof createEmulator>;

export function createEmulator(box: HTMLElement) {
  const terminal = new Terminal({
    fontFamily: FONT,
    fontSize: FONT_PX,
    lineHeight: 1.15,
    scrollback: LIMITS.terminalScrollbackLines,
    // Programs choose their colours for a dark background, so xterm adjusts them to stay readable on a light one.
    minimumContrastRatio: 4.5,
  });
  const fitter = new FitAddon();
  terminal.loadAddon(fitter);
  terminal.open(box);
  terminal.attachCustomKeyEventHandler((event) => {
    const copies = isPressed(event, 'Mod+C') && terminal.hasSelection();
    if (copies) setTimeout(() => terminal.clearSelection(), 100);
    return !copies && !isPressed(event, KEYS.terminal);
  });
  scrollByTouch(terminal);
  return {
    terminal,
    fitting: (): TerminalSize => fitter.proposeDimensions() ?? { cols: terminal.cols, rows: terminal.rows },
    setDark(isDark: boolean) {
      terminal.options.theme = THEMES[isDark ? 'dark' : 'light'];
    },
  };
}

/** Adds touch scrolling, because xterm 6.0 scrolls only with a mouse wheel. */
function scrollByTouch(terminal: Terminal): void {
  const element = terminal.element as HTMLElement;
  let lastY = 0;
  element.addEventListener('pointerdown', ({ clientY }) => {
    lastY = clientY;
  });
  element.addEventListener('pointermove', ({ pointerType, clientY }) => {
    const rowPx = element.clientHeight / terminal.rows;
    const lines = Math.trunc((lastY - clientY) / rowPx);
    if (pointerType !== 'touch' || !lines) return;
    lastY -= lines * rowPx;
    terminal.scrollLines(lines);
  });
}
