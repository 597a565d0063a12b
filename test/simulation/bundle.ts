import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { build } from 'rolldown';

const root = path.resolve(import.meta.dirname, '../..');
const TIMERS = ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'performance'];

/** A change to one production file, made in the bundle alone. */
export interface Bug {
  file: string;
  replace: string;
  with: string;
}

function withoutGit(source: string, importer?: string): string | undefined {
  const isGit = importer === path.join(root, 'src/daemon/merge/queue.ts') && /^\.\/(attempt|request)\.ts$/.test(source);
  return isGit ? path.join(import.meta.dirname, 'merge-attempt.ts') : undefined;
}

/** Bundling makes calls between modules cheap, puts simulated time in the place of Node's, and is where a bug can be planted. */
export async function loadSimulation(bug?: Bug): Promise<typeof import('./simulate.ts').simulate> {
  const plant = (code: string, file: string) => {
    if (file !== path.join(root, bug.file)) return undefined;
    if (!code.includes(bug.replace)) throw new Error(`${bug.file} no longer has \`${bug.replace}\`. Update the bug.`);
    return code.replace(bug.replace, bug.with);
  };
  // Inside the package, so that it finds the SQLite driver.
  mkdirSync(path.join(root, '.cache'), { recursive: true });
  const folder = mkdtempSync(path.join(root, '.cache/simulation-'));
  const file = path.join(folder, 'simulation.cjs');
  try {
    const clock = path.join(import.meta.dirname, 'clock.ts');
    await build({
      input: path.join(import.meta.dirname, 'simulate.ts'),
      platform: 'node',
      plugins: [{ name: 'plant', transform: bug && plant, resolveId: withoutGit }],
      resolve: {
        alias: {
          'node:timers/promises': clock,
          '../agents/registry.ts': path.join(import.meta.dirname, 'no-adapters.ts'),
          'node:zlib': path.join(import.meta.dirname, 'no-zlib.ts'),
          '../threads/thread-files.ts': path.join(import.meta.dirname, 'no-files.ts'),
        },
      },
      transform: { inject: Object.fromEntries(TIMERS.map((name) => [name, [clock, name]])) },
      output: { file, format: 'cjs', codeSplitting: false },
    });
    return createRequire(import.meta.url)(file).simulate;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
