// `npm run text -- [--write] [FOLDER...]`: checks the text of the web app's folders against their catalogs.
// With --write, it first gives each new message an empty entry and removes the entries that are no longer used.
import { parseArgs } from 'node:util';
import { TRANSLATED } from '../src/web/language/build/catalogs.ts';
import { folderProblems, updateCatalogs } from '../src/web/language/build/check.ts';
import { daemonProblems } from '../src/web/language/build/daemon-check.ts';
import { webFolders } from '../src/web/language/build/syntax.ts';

const { values, positionals } = parseArgs({ options: { write: { type: 'boolean' } }, allowPositionals: true });
const known = webFolders();
const problems = (positionals.length ? positionals : known).flatMap((folder) => {
  if (!known.includes(folder)) return `src/web has no folder "${folder}". Name one of: ${known.join(' ')}`;
  if (values.write) updateCatalogs(folder);
  return folderProblems(folder);
});
if (!positionals.length) problems.push(...TRANSLATED.flatMap(daemonProblems));
for (const problem of problems) console.log(problem);
process.exitCode = problems.length ? 1 : 0;
