// A throwaway Windows under Wine, with Node, Afterturn and Pi installed. `scripts/ensure-wine.js` fetches them.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { dataPaths } from '../../src/system/paths.ts';
import { PATIENCE_MS } from '../support/patience.ts';
import { piEnvironment } from '../support/pi.ts';
import { reservePort } from '../support/ports.ts';
import { processesOfHome } from '../support/processes.ts';

const root = path.resolve(import.meta.dirname, '../..');
/** With a space, as many users' names have. */
const PROGRAMS = 'Program Files';
const INSTALLED = {
  nodejs: '.cache/windows/node',
  afterturn: '.cache/windows/afterturn',
  'npm/node_modules': 'test/agents/node_modules',
};
const PI_SHIM =
  '@ECHO off\r\nnode "%~dp0\\node_modules\\@earendil-works\\pi-coding-agent\\dist\\bundle\\cli.js" %*\r\n';

/** Everything is ended and removed when this process exits. */
export async function startWindows(modelUrl: string) {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'afterturn-wine-')));
  const drive = path.join(scratch, 'prefix/drive_c');
  const env: NodeJS.ProcessEnv = {
    PATH: process.env.PATH,
    HOME: scratch,
    TMPDIR: scratch,
    LANG: 'C.UTF-8',
    WINEPREFIX: path.dirname(drive),
    WINEDEBUG: '-all',
    // Otherwise Wine offers to download Mono and Gecko, and adds entries to the desktop's menu.
    WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
  };
  process.once('exit', () => {
    for (const flag of ['--kill', '--wait']) spawnSync('wineserver', [flag], { env, timeout: PATIENCE_MS });
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  });

  /** Runs a program to its end, and returns what it printed. Node under Wine cannot use a Linux pipe, so files carry it. */
  async function run(args: string[], cwd = scratch): Promise<string> {
    const folder = fs.mkdtempSync(path.join(scratch, 'stdio-'));
    const files = ['out', 'err'].map((name) => path.join(folder, name));
    const outputs = files.map((file) => fs.openSync(file, 'w'));
    const child = spawn('wine', args, { cwd, env, stdio: ['ignore', ...outputs] });
    for (const descriptor of outputs) fs.closeSync(descriptor);
    const [code, signal] = await once(child, 'exit');
    const [stdout, stderr] = files.map((file) => fs.readFileSync(file, 'utf8'));
    if (code !== 0) throw new Error(`\`${args.join(' ')}\` ended with ${signal ?? code}:\n${stdout}${stderr}`);
    return stdout;
  }

  // Node refuses to start on the version of Windows that Wine 8 claims by default.
  await run(['winecfg', '-v', 'win10']);
  const programs = path.join(drive, PROGRAMS);
  fs.mkdirSync(path.join(programs, 'npm'));
  // Programs under Wine see a link as a plain folder, so they cannot fall back on the checkout's own packages.
  for (const [name, source] of Object.entries(INSTALLED))
    fs.symlinkSync(path.join(root, source), path.join(programs, name));
  fs.writeFileSync(path.join(programs, 'npm/pi.cmd'), PI_SHIM);
  fs.copyFileSync(path.join(import.meta.dirname, 'preload.cjs'), path.join(drive, 'preload.cjs'));

  const [user] = fs.readdirSync(path.join(drive, 'users')).filter((name) => name !== 'Public');
  const home = path.join(drive, 'users', user);
  const project = path.join(drive, 'Mein Büro');
  fs.mkdirSync(project);
  const paths = dataPaths(path.join(home, 'AppData/Local/afterturn'));
  fs.mkdirSync(paths.folder);
  // Wine shares this machine's ports, and the default one may be a real daemon's.
  fs.writeFileSync(paths.config, JSON.stringify({ port: (await reservePort()).port }));
  Object.assign(env, piEnvironment({ home, modelUrl }), {
    PATH: env.PATH,
    WINEPATH: `C:\\${PROGRAMS}\\nodejs;C:\\${PROGRAMS}\\npm`,
    NODE_OPTIONS: '--require C:/preload.cjs',
  });

  return {
    home,
    project,
    paths,
    run,
    afterturn: (...args: string[]) => run(['node', `C:\\${PROGRAMS}\\afterturn\\dist\\afterturn.js`, ...args], project),
    /** The command lines of the programs that run, without Wine's own services. */
    programs: () =>
      processesOfHome(scratch)
        .map(({ command }) => command)
        .filter((command) => /\b(node|cmd)\b/i.test(command)),
  };
}
