// Builds into dist/, or into $AFTERTURN_DIST. Name parts to build only those: node scripts/build.js node web types
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { build } from 'rolldown';
import license from 'rollup-plugin-license';
import { deferImports } from './defer-imports.js';
import { packChunks } from './pack-chunks.js';

const root = path.resolve(import.meta.dirname, '..');
const dist = path.resolve(root, process.env.AFTERTURN_DIST ?? 'dist');
const manifest = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));

function hashOf(...folders) {
  const hash = createHash('sha256').update(JSON.stringify(manifest.dependencies));
  for (const folder of folders.map((name) => path.join(root, 'src', name))) {
    for (const name of fs.readdirSync(folder, { recursive: true }).sort()) {
      if (name.endsWith('.ts')) hash.update(fs.readFileSync(path.join(folder, name)));
    }
  }
  return hash.digest('hex').slice(0, 12);
}

/** `import text from './file.ts?raw'`, as in Vite: for source that runs inside an agent. */
const rawImports = {
  name: 'raw-imports',
  load: {
    filter: { id: /\?raw$/ },
    handler: (id) => `export default ${JSON.stringify(fs.readFileSync(id.replace(/\?raw$/, ''), 'utf8'))}`,
  },
};

/** The notices of the packages that a bundle holds. */
const notices = (name) => license({ cwd: root, thirdParty: { output: path.join(dist, 'licenses', `${name}.txt`) } });

const declareFormat = (folder, type) => fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify({ type }));

const parts = {
  async node() {
    fs.mkdirSync(dist, { recursive: true });
    for (const name of fs.readdirSync(dist)) if (/\.m?js$/.test(name)) fs.rmSync(path.join(dist, name));
    const shared = {
      cwd: root,
      platform: 'node',
      // Otherwise V8 compiles every module at start, also those that are imported only on demand.
      optimization: { pifeForModuleWrappers: false },
      // The ES build of a package is the one that can be bundled whole and shaken.
      resolve: { mainFields: ['module', 'main'] },
      // Native code, code under its own licence terms, and the MCP SDK, which comes with the Agent SDK anyway.
      external: [
        /^@photostructure\/sqlite/,
        /^@anthropic-ai\/claude-agent-sdk/,
        /^@modelcontextprotocol\/sdk/,
        // Large and seldom needed: in a bundle, every process would keep their source in memory.
        /^file-type/,
        'web-push',
        'bufferutil',
        'utf-8-validate',
      ],
      transform: {
        define: {
          __VERSION__: JSON.stringify(manifest.version),
          __BUILD_ID__: JSON.stringify(hashOf('runner', 'agents', 'protocol', 'system', 'scripted')),
        },
      },
    };
    // Node starts CommonJS sooner, and keeps a source in memory at one byte a character only if all of it is Latin.
    const output = {
      dir: dist,
      format: 'cjs',
      strict: true,
      charset: 'ascii',
      comments: { jsdoc: false, annotation: false },
    };
    // The other long-lived processes are one file each: they must not need a chunk that an upgrade has removed.
    const whole = (input) => ({ ...shared, input, output: { ...output, codeSplitting: false } });
    // Nearly every command needs these, and a dozen small files take longer to load than they do to run.
    const everyCommand = {
      name: 'common',
      test: /src[\\/](client[\\/]local|cli[\\/](daemon|ids|render[\\/]paints|text[\\/]table))\.ts$/,
    };
    await build([
      {
        ...shared,
        input: { daemon: 'src/api/main.ts' },
        output,
        preserveEntrySignatures: 'allow-extension',
        plugins: [
          rawImports,
          deferImports('marked', 'jsonc-parser', 'smol-toml', 'diff'),
          notices('daemon'),
          packChunks('daemon'),
        ],
      },
      { ...whole({ importer: 'src/runner/import-main.ts' }), plugins: [rawImports, notices('importer')] },
      { ...whole({ terminal: 'src/runner/terminal/main.ts' }), plugins: [notices('terminal')] },
      { ...whole({ runner: 'src/runner/main.ts' }), plugins: [rawImports, notices('runner')] },
      {
        ...shared,
        plugins: [rawImports, deferImports('./width-libraries.ts'), notices('afterturn')],
        input: { afterturn: 'src/cli/main.ts', program: 'src/cli/program.ts' },
        output: { ...output, codeSplitting: { groups: [everyCommand] } },
      },
      {
        ...shared,
        plugins: [notices('client')],
        input: 'src/client/index.ts',
        output: { file: path.join(dist, 'client.mjs'), codeSplitting: false },
      },
    ]);
    declareFormat(dist, 'commonjs');
    fs.chmodSync(path.join(dist, 'afterturn.js'), 0o755);
    const outline = await createRequire(import.meta.url)(path.join(dist, 'program.js')).makeOutline();
    fs.writeFileSync(path.join(dist, 'commands.json'), JSON.stringify(outline));
  },

  async web() {
    // Under any other value, such as the one that Vitest sets, Vite bundles React's development build.
    process.env.NODE_ENV = 'production';
    const vite = await import('vite');
    await vite.build({
      root: path.join(root, 'src/web'),
      build: { outDir: path.join(dist, 'web'), emptyOutDir: true },
    });
  },

  types() {
    const tsc = path.join(root, 'node_modules/typescript/bin/tsc');
    const options = ['-p', 'tsconfig.client.json', '--outDir', path.join(dist, 'types')];
    execFileSync(process.execPath, [tsc, ...options], { cwd: root, stdio: 'inherit' });
    declareFormat(path.join(dist, 'types'), 'module');
  },
};

const asked = process.argv.slice(2);
for (const name of asked.length ? asked : Object.keys(parts)) await parts[name]();
