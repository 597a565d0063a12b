import { existsSync } from 'node:fs';

/** Homebrew and Snap delete a version's folder after an upgrade, and keep a link to the current one. */
const VERSIONED: [RegExp, string][] = [
  [/\/Cellar\/([^/]+)\/[^/]+(?=\/bin\/node$)/, '/opt/$1'],
  [/^(\/snap\/[^/]+)\/x?\d+(?=\/)/, '$1/current'],
];

/** Returns a path to this Node that still works after Node is upgraded, for starting a process days later. */
export function nodePath(running = process.execPath): string {
  const links = VERSIONED.map(([versioned, link]) => running.replace(versioned, link));
  return links.find((link) => link !== running && existsSync(link)) ?? running;
}
