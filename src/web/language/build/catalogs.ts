// Reads and writes the catalogs. Each is a JSON file that maps the English of one folder to one other language.
import fs from 'node:fs';
import path from 'node:path';
import { LANGUAGES } from '../choice.ts';
import { folderPath } from './syntax.ts';

export type Catalog = Map<string, string>;

export const TRANSLATED = LANGUAGES.slice(1);

/** The entry that says who translated the file. */
const CREDIT_KEY = '//';
const MODEL_CREDIT = 'Model-translated. No native speaker has reviewed this file.';

export const catalogFile = (folder: string, language: string) => path.join(folderPath(folder), `${language}.json`);

function readEntries(file: string): Record<string, string> {
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : {};
}

export function readCatalog(folder: string, language: string): Catalog {
  const catalog = new Map(Object.entries(readEntries(catalogFile(folder, language))));
  catalog.delete(CREDIT_KEY);
  return catalog;
}

export const readDaemonCatalog = (language: string) => readCatalog('language', `daemon.${language}`);

export function writeCatalog(folder: string, language: string, catalog: Catalog): void {
  const file = catalogFile(folder, language);
  const entries = [[CREDIT_KEY, readEntries(file)[CREDIT_KEY] ?? MODEL_CREDIT], ...catalog];
  if (catalog.size) fs.writeFileSync(file, `${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`);
  else fs.rmSync(file, { force: true });
}
