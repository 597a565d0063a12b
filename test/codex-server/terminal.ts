// The real Codex terminal UI, opened by `afterturn codex`.
import { BIN, type Host } from '../support/host.ts';
import { runInTmux } from '../support/tmux.ts';

export async function openTerminal(host: Host, ...words: string[]) {
  const terminal = await runInTmux(host, [process.execPath, BIN, 'codex', ...words]);
  return { ...terminal, enter: (text: string) => terminal.enter(text, `› ${text}`) };
}
