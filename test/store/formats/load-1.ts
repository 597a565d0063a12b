import fs from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { Database } from '../../../src/store/database.ts';
import { MIGRATIONS } from '../../../src/store/migrations.ts';
import type { Host } from '../../support/host.ts';

export const recorded = JSON.parse(gunzipSync(fs.readFileSync(new URL('1.json.gz', import.meta.url))).toString());

/** Gives a host the database that commit 2b35e28 wrote. Its paths were in another throwaway home, and are moved. */
export function loadFormat1(host: Host): void {
  fs.mkdirSync(host.paths.folder, { recursive: true, mode: 0o700 });
  fs.writeFileSync(host.paths.database, recorded.database, 'base64');
  const db = new Database(host.paths.database, MIGRATIONS.slice(0, 1));
  for (const place of ['threads.head', 'threads.summary', 'meta.key', 'meta.json']) {
    const [table, column] = place.split('.');
    db.run(`UPDATE ${table} SET ${column} = replace(${column}, ?, ?)`, recorded.home, host.home);
  }
  db.close();
}
