// Keeps a paired device from using the file editor to change the settings that are closed to it.
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import { PROJECT_FILE } from '../../protocol/project-commands.ts';
import { type Area, type Parts, type Place, realPathOf } from './area.ts';

/** Some file systems ignore letter case, and dots or spaces at the end of a name. */
const plain = (file: string) => file.toLowerCase().replace(/[. ]+$/, '');

/** Either file can be a link to another file of the checkout, as in a repository of dotfiles. */
export function requireNoSettingsFile({ paths }: Parts, { root }: Area, { file }: Place, given: string): void {
  const isNamed = [file, given].some((each) => plain(path.basename(each)) === PROJECT_FILE);
  const isLinked = [paths.config, path.join(root, PROJECT_FILE)].some((own) => plain(realPathOf(own)) === plain(file));
  if (isNamed || isLinked)
    throw new AfterturnError(
      'forbidden',
      `A paired device cannot edit ${given}, because it says what Afterturn runs. Use the settings page, or the machine that runs Afterturn.`,
    );
}
