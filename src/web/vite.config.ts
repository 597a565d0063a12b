import fs from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { defineConfig, type Plugin } from 'vite';
import { catalogs } from './language/build/plugin.ts';
import { PAGE_GROUPS } from './page-chunks.ts';

const brotli = promisify(zlib.brotliCompress);
const gzip = promisify(zlib.gzip);

/** Writes compressed copies for the daemon to serve. Brotli's best level is slow, so only the first bundle gets it. */
const precompress: Plugin = {
  name: 'precompress',
  async writeBundle({ dir = '' }, bundle) {
    const names = Object.keys(bundle).filter((name) => /\.(js|css|json)$/.test(name));
    await Promise.all(
      names.map(async (name) => {
        const file = path.join(dir, name);
        const bytes = await fs.readFile(file);
        const isFirstLoad = name.startsWith('assets/index-');
        const params = { [zlib.constants.BROTLI_PARAM_QUALITY]: isFirstLoad ? 11 : 5 };
        await fs.writeFile(`${file}.br`, await brotli(bytes, { params }));
        if (isFirstLoad) await fs.writeFile(`${file}.gz`, await gzip(bytes));
      }),
    );
  },
};

/** Makes every `import()` in the built app wait for `fetchChunks`, by wrapping Vite's preload helper. */
const retriableImports: Plugin = {
  name: 'retriable-imports',
  apply: 'build',
  transform(code, id) {
    if (id !== '\0vite/preload-helper.js') return null;
    const exported = 'export const __vitePreload =';
    if (!code.includes(exported)) this.error("Vite's preload helper has changed its form.");
    return `import { fetchChunks } from ${JSON.stringify(path.join(import.meta.dirname, 'connection/load-chunk.ts'))};
      ${code.replace(exported, 'const preloadNow =')};
      ${exported} (load, files, from) => fetchChunks(files).then(() => preloadNow(load, files, from));`;
  },
};

/** Every supported browser reads WOFF2, and KaTeX's other two formats would add 900 kB to the package. */
const onlyWoff2: Plugin = {
  name: 'only-woff2',
  enforce: 'pre',
  transform: {
    filter: { id: /katex\.min\.css$/ },
    handler: (css) => css.replace(/,url\([^)]+\.(woff|ttf)\) format\("\w+"\)/g, ''),
  },
};

/** Each shape of an icon has a random key, which does not compress. A counter does the same job. */
const shortIconKeys: Plugin = {
  name: 'short-icon-keys',
  transform: {
    filter: { id: /lucide-react.*[\\/]icons[\\/]/ },
    handler(code) {
      let count = 0;
      return code.replace(/\bkey: "\w+"/g, () => `key: ${count++}`);
    },
  },
};

export default defineConfig({
  logLevel: 'warn',
  plugins: [catalogs(), onlyWoff2, shortIconKeys, retriableImports, precompress],
  worker: { format: 'es' },
  build: {
    // These are the first versions with both light-dark() and :has(). iOS needs prefixes that desktop Safari does not.
    target: ['chrome123', 'firefox121', 'safari17.5', 'ios17.5'],
    assetsInlineLimit: 0,
    modulePreload: {
      polyfill: false,
      // Vite lists no files for a chunk without dependencies, but `fetchChunks` must still fetch the chunk itself.
      resolveDependencies: (file, files, { hostType }) => (hostType === 'js' && !files.length ? [file] : files),
    },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 2000,
    license: { fileName: 'licenses.md' },
    rolldownOptions: {
      // React's "use client" means nothing without server components.
      checks: { pluginTimings: false, moduleLevelDirective: false },
      output: { codeSplitting: { groups: PAGE_GROUPS } },
    },
  },
});
