// Checks that the daemon still says each sentence that a language translates for it.
import fs from 'node:fs';
import path from 'node:path';
import { readDaemonCatalog } from './catalogs.ts';
import { stringOf, WEB_ROOT, walk } from './syntax.ts';

const placeholdersOf = (text: string) => String(text.match(/\{\d\}/g)?.sort());

/** Returns all strings outside the web app and the command line, one a line. */
function daemonStrings(): string {
  const root = path.dirname(WEB_ROOT);
  const strings: (string | undefined)[] = [];
  for (const name of fs.readdirSync(root, { recursive: true }) as string[]) {
    if (!name.endsWith('.ts') || /^(web|cli)[\\/]/.test(name)) continue;
    walk(name, fs.readFileSync(path.join(root, name), 'utf8'), (node) => strings.push(stringOf(node)));
  }
  return strings.filter(Boolean).join('\n');
}

export function daemonProblems(language: string): string[] {
  const said = daemonStrings();
  return [...readDaemonCatalog(language)].flatMap(([english, translation]) => {
    if (!said.includes(english.replace(/\{\d\}/g, '0'))) return `daemon.${language}.json: stale: ${english}`;
    const fits = translation && placeholdersOf(translation) === placeholdersOf(english);
    return fits ? [] : `daemon.${language}.json: other placeholders than the English: ${english}`;
  });
}
