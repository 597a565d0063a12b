import { Dialog } from './dialog.ts';
import { type AskOptions, Keyboard } from './keyboard.ts';
import { Screen } from './screen.ts';

/** Asks a yes-or-no question, with no as the default. Returns undefined if there is no terminal to ask on. */
export async function confirm(
  options: AskOptions,
  about: string[],
  question: string,
  yes: string,
): Promise<boolean | undefined> {
  const screen = new Screen(process.stderr);
  const keyboard = Keyboard.of(screen, options);
  if (!keyboard) return undefined;
  const dialog = new Dialog(screen, keyboard);
  screen.liveRows = () => dialog.rows();
  screen.print(about);
  try {
    return await dialog.choose(question, [
      { label: 'No', value: false },
      { label: yes, value: true },
    ]);
  } finally {
    screen.close();
  }
}
