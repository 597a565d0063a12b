import path from 'node:path';
import { daemon } from '../daemon.ts';
import { shellWord, shownPath } from '../text/format.ts';
import { type JsonOption, report } from '../text/output.ts';

export async function backup(folder: string, options: JsonOption): Promise<void> {
  const target = path.resolve(folder);
  await (await daemon()).call('backUp', { path: target });
  report(
    options,
    { path: target },
    `Copied the database, the attachments and the config to ${shownPath(target)}.`,
    `To work from the copy, set AFTERTURN_HOME=${shellWord(target)}.`,
  );
}
