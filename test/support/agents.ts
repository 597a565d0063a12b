import path from 'node:path';

const installed = path.resolve(import.meta.dirname, '../agents/node_modules');

/** The pinned agents and a Node that runs them, ahead of the system's tools. `scripts/ensure-agents.js` installs both. */
export const AGENTS_PATH = [
  path.join(installed, '.bin'),
  path.join(installed, '.node/bin'),
  path.dirname(process.execPath),
  '/usr/bin',
  '/bin',
].join(path.delimiter);
