import fs from 'node:fs';
import path from 'node:path';
import { BIN } from './host.ts';

/** A copy of the build for a test to alter, which finds only these installed packages. Returns its `dist` folder. */
export function copyOfBuild({ home }: { home: string }, packages = ['@photostructure', '@lydell', '@anthropic-ai']) {
  const copy = path.join(home, 'copy');
  fs.cpSync(path.dirname(BIN), path.join(copy, 'dist'), {
    recursive: true,
    filter: (file) => !/(web|types)$/.test(file),
  });
  fs.mkdirSync(path.join(copy, 'node_modules'));
  for (const name of packages)
    fs.symlinkSync(path.resolve(BIN, '../../node_modules', name), path.join(copy, 'node_modules', name));
  return path.join(copy, 'dist');
}
