// Installs Afterturn as a user would, outside the checkout, and runs it on released data and each Node at hand.
// It needs the registry, so it is apart from `npm test`: npm run test:install
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { loadFormat1, recorded } from './store/formats/load-1.ts';
import { openHost } from './support/host.ts';

const root = path.resolve(import.meta.dirname, '..');
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'afterturn install '));
const run = async (command, args, options) =>
  (await promisify(execFile)(command, args, { cwd: scratch, maxBuffer: 1 << 26, ...options })).stdout;
const nodes = [process.execPath, path.join(root, 'test/agents/node_modules/.node/bin/node')].filter((node) =>
  fs.existsSync(node),
);

const CLIENT_PROGRAM = `
  import { connect } from 'afterturn';
  console.log((await (await connect()).call('listThreads')).threads[0].title);`;

async function fromTarball() {
  await run('npm', ['pack', '--pack-destination', scratch], { cwd: root });
  const tarball = fs.readdirSync(scratch).find((name) => name.endsWith('.tgz'));
  const packed = (await run('tar', ['-tzf', tarball])).trim().split('\n');
  assert.deepEqual(
    packed.filter((name) => !/^package\/(dist\/|package\.json|README\.md|LICENSE)/.test(name)),
    [],
  );
  await run('npm', ['install', '--global', '--prefix', 'global', '--ignore-scripts', `./${tarball}`]);
  return { bin: path.join(scratch, 'global/bin/afterturn'), project: path.join(scratch, 'global/lib') };
}

async function fromGitUrl() {
  const project = path.join(scratch, 'project');
  fs.mkdirSync(project);
  fs.writeFileSync(path.join(project, 'package.json'), '{}');
  await run('npm', ['install', `git+${pathToFileURL(root)}`], { cwd: project });
  return { bin: path.join(project, 'node_modules/.bin/afterturn'), project };
}

const textsOf = ({ turns }) => turns.flatMap(({ items }) => items.map(({ text }) => text));

async function use({ bin, project }, node) {
  const host = await openHost({}, { start: false, setUp: () => ({ PATH: `${path.dirname(node)}:/usr/bin:/bin` }) });
  const afterturn = (...args) => run(bin, args, { cwd: host.cwd, env: host.env });
  try {
    loadFormat1(host);
    const { summary, thread } = recorded.answers.threads.stopped;
    const old = JSON.parse(await afterturn('show', summary.id, '--json'));
    assert.deepEqual(textsOf(old), textsOf(thread));
    assert.equal((await afterturn('run', 'Hello ##go')).trim(), 'go-0');
    const link = (await afterturn('open', '--print')).trim();
    const [, script] = (await (await fetch(link)).text()).match(/<script[^>]* src="([^"]+)"/);
    assert.match((await fetch(new URL(script, link))).headers.get('content-type'), /javascript/);
    assert.equal(
      await run(node, ['--input-type=module', '-e', CLIENT_PROGRAM], { cwd: project, env: host.env }),
      'Hello ##go\n',
    );
    await afterturn('daemon', 'stop');
    assert.deepEqual(host.processes(), []);
  } finally {
    await host.close();
  }
}

try {
  for (const install of [fromTarball, fromGitUrl]) {
    const installed = await install();
    for (const node of nodes) {
      await use(installed, node);
      console.log(`ok: ${install.name} on Node ${(await run(node, ['--version'])).trim()}`);
    }
  }
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
