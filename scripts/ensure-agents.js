// Installs the agents that tests and benchmarks drive, and a Node that is new enough for all of them.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { install, root, run } from './install.js';

const folder = path.join(root, 'test/agents');
install(folder);

const [major, minor] = process.versions.node.split('.').map(Number);
const prefix = path.join(folder, 'node_modules/.node');
if ((major < 22 || (major === 22 && minor < 19)) && !fs.existsSync(path.join(prefix, 'bin/node'))) {
  if (spawnSync('micromamba', ['--version']).error) {
    console.error(
      'Some agents need Node 22.19 or later. Run the tests on such a Node, or install micromamba to fetch one.',
    );
    process.exit(1);
  }
  run('micromamba', ['create', '-qy', '-p', prefix, '--override-channels', '-c', 'conda-forge', 'nodejs=24']);
}
