// Installs the `gh` and `glab` that the tests drive. Importing this file only says where they are.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { root, run } from './install.js';

const VERSIONS = { gh: '2.102.0', glab: '1.91.0' };
const PREFIX = path.join(root, '.cache/forges');

const pinned = (name) => path.join(PREFIX, 'bin', name);
const onPath = (name) =>
  (process.env.PATH ?? '')
    .split(path.delimiter)
    .map((folder) => path.join(folder, name))
    .find((file) => fs.existsSync(file));

/** The pinned program, or else the one on the PATH. */
export const findForgeTool = (name) => (fs.existsSync(pinned(name)) ? pinned(name) : onPath(name));

function ensure() {
  const specs = Object.entries(VERSIONS).map(([name, version]) => `${name}=${version}`);
  // It is written last, so an install that broke off has none.
  const record = path.join(PREFIX, 'installed');
  if (fs.existsSync(record) && fs.readFileSync(record, 'utf8') === specs.join()) return;
  if (spawnSync('micromamba', ['--version']).error) {
    const missing = Object.keys(VERSIONS).filter((name) => !findForgeTool(name));
    const next = 'Install them, or install micromamba to fetch them.';
    if (missing.length) console.error(`The tests of pull requests will fail without ${missing.join(' and ')}. ${next}`);
    return;
  }
  fs.rmSync(PREFIX, { recursive: true, force: true });
  run('micromamba', ['create', '-qy', '-p', PREFIX, '--override-channels', '-c', 'conda-forge', ...specs]);
  fs.writeFileSync(record, specs.join());
}

if (fs.realpathSync(process.argv[1]) === import.meta.filename) ensure();
