// Builds the catalogs into the app. Each message in the source becomes a number and its parsed English. Each chunk
// gets one file of text for each other language, so a page loads only the text of the code that it has loaded.
import { createRequire } from 'node:module';
import path from 'node:path';
import { parse, TYPE } from '@formatjs/icu-messageformat-parser';
import { build } from 'rolldown';
import type { Plugin, Rolldown } from 'vite';
import { PAGES } from '../../page-chunks.ts';
import type { BuiltCatalog, Parsed } from '../catalog.ts';
import { type Catalog, readCatalog, readDaemonCatalog, TRANSLATED } from './catalogs.ts';
import { folderMessages, type Message, messagesIn } from './messages.ts';
import { WEB_ROOT, webFolders } from './syntax.ts';

const PARSER = '@formatjs/icu-messageformat-parser';
const BOOT_FILE = 'boot.ts';

/** What the plugins share. The dev server numbers no message, because its catalogs change while it runs. */
interface Found {
  byFile: Map<string, Message[]>;
  numbers: Map<string, number>;
}

/** A message that has no number goes by its name. */
function idOf({ folder, key }: Message, { numbers }: Found): number | string {
  const name = `${folder}/${key}`;
  return numbers.get(name) ?? name;
}

/** Numbers the messages in the catalogs' order, so that those of one file are neighbours. */
function numberMessages(): Found['numbers'] {
  const names = webFolders().flatMap((folder) =>
    TRANSLATED.flatMap((language) => [...readCatalog(folder, language).keys()].map((key) => `${folder}/${key}`)),
  );
  return new Map([...new Set(names)].map((name, index) => [name, index]));
}

function parsed(text: string, { hasTags }: Message): Parsed {
  const elements = parse(text, { ignoreTag: !hasTags, captureLocation: false });
  const [only] = elements;
  return elements.length === 1 && only?.type === TYPE.literal ? only.value : elements;
}

/** Returns a function that gives the translations of some messages, by id. One that is missing stays English. */
function translator(language: string, found: Found): (messages: Message[]) => BuiltCatalog['runs'] {
  const catalogs: Record<string, Catalog> = {};
  return (messages) => {
    const byId: Record<string, Parsed> = {};
    for (const message of messages) {
      catalogs[message.folder] ??= readCatalog(message.folder, language);
      const text = catalogs[message.folder]?.get(message.key);
      if (text) byId[idOf(message, found)] = parsed(text, message);
    }
    const runs: BuiltCatalog['runs'] = {};
    let run: Parsed[] = [];
    // An object lists its numeric keys in order.
    for (const [id, text] of Object.entries(byId)) {
      if (!(Number(id) - 1 in byId)) runs[id] = run = [];
      run.push(text);
    }
    return runs;
  };
}

/** The constants of boot.ts. */
const bootAddresses = (entry: string, catalogOf: (language: string) => string) => ({
  __PAGE_FILES__: '{}',
  __ENTRY__: JSON.stringify(`/${entry}`),
  __CATALOGS__: JSON.stringify(Object.fromEntries(TRANSLATED.map((language) => [language, `/${catalogOf(language)}`]))),
});

function replaceMessages(found: Found): Plugin {
  return {
    name: 'messages',
    enforce: 'pre',
    resolveId: {
      filter: { id: /(protocol|^\.)\/wording\.ts$/ },
      handler(_, importer) {
        return this.resolve(path.join(WEB_ROOT, 'language/text.ts'), importer);
      },
    },
    transform: {
      filter: { id: { include: /\.tsx?$/, exclude: /node_modules/ }, code: /\btx?\(/ },
      handler(code, file) {
        const messages = messagesIn(file, code);
        found.byFile.set(file, messages);
        return messages.reduceRight((result, message) => {
          const { node, english = this.error('The first argument of t() must be a literal.', node.start) } = message;
          const built = JSON.stringify([idOf(message, found), parsed(english, message)]);
          return result.slice(0, node.start) + built + result.slice(node.end);
        }, code);
      },
    },
  };
}

function emitCatalogs(found: Found): Plugin {
  let boot = '';
  return {
    name: 'catalogs',
    apply: 'build',
    config: () => ({
      resolve: { alias: { [PARSER]: createRequire(import.meta.url).resolve(`${PARSER}/no-parser.js`) } },
    }),
    buildStart() {
      found.numbers = numberMessages();
    },
    async generateBundle(_, bundle) {
      const chunks = Object.values(bundle).filter((file) => file.type === 'chunk');
      const entry = chunks.find((chunk) => chunk.isEntry) as Rolldown.OutputChunk;
      const first = new Set([entry]);
      for (const chunk of first) for (const name of chunk.imports) first.add(bundle[name] as Rolldown.OutputChunk);
      const messagesOf = (chunk: Rolldown.OutputChunk) =>
        chunk.moduleIds.flatMap((file) => found.byFile.get(file) ?? []);
      const emit = (name: string, source: string) => this.getFileName(this.emitFile({ type: 'asset', name, source }));

      /** Each page's script and styles, and what its language needs: a file of text, or the font. */
      const pageFiles = (languageFile: (chunk: string) => string | undefined) =>
        Object.fromEntries(
          Object.keys(PAGES).map((page) => {
            const { fileName, viteMetadata } = chunks.find(
              ({ name }) => name === `index-${page}`,
            ) as Rolldown.OutputChunk;
            return [page, [fileName, ...(viteMetadata?.importedCss ?? []), languageFile(fileName)].filter(Boolean)];
          }),
        );
      const font = Object.keys(bundle).find((name) => name.includes('geist-basic'));
      const byLanguage: Record<string, unknown> = { en: pageFiles(() => font) };

      const addresses = bootAddresses(entry.fileName, (language) => {
        const translate = translator(language, found);
        const later = chunks
          .filter((chunk) => !first.has(chunk) && messagesOf(chunk).length)
          .map((chunk) => [
            chunk.fileName,
            emit(`${chunk.name}-${language}.json`, JSON.stringify({ runs: translate(messagesOf(chunk)) })),
          ]);
        const catalog: BuiltCatalog = {
          runs: translate([...first].flatMap(messagesOf)),
          chunks: Object.fromEntries(later),
          daemon: Object.fromEntries(readDaemonCatalog(language)),
        };
        byLanguage[language] = pageFiles((chunk) => catalog.chunks?.[chunk]);
        return emit(`index-${language}.json`, JSON.stringify(catalog));
      });
      const define = { ...addresses, __PAGE_FILES__: JSON.stringify(byLanguage) };
      const input = path.join(WEB_ROOT, BOOT_FILE);
      const { output } = await build({ input, transform: { define }, output: { minify: true }, write: false });
      boot = emit('index-boot.js', output[0].code);
    },
    transformIndexHtml: {
      order: 'post',
      handler(html) {
        const script = /<script type="module" crossorigin src="([^"]+)"><\/script>/;
        if (!script.test(html)) throw new Error("Vite's script tag has changed its form.");
        return html.replace(
          script,
          `<script type="module" crossorigin src="/${boot}"></script>\n    <link rel="modulepreload" crossorigin href="$1">`,
        );
      },
    },
  };
}

/** The dev server has no chunks, so it serves all of a language's text in one file. */
const serveCatalogs = (found: Found): Plugin => ({
  name: 'dev-catalogs',
  apply: 'serve',
  config: () => ({
    define: bootAddresses('main.tsx', (language) => `catalogs/${language}`),
    optimizeDeps: { entries: 'main.tsx' },
  }),
  configureServer({ middlewares }) {
    for (const language of TRANSLATED)
      middlewares.use(`/catalogs/${language}`, (_, response) =>
        response.end(
          JSON.stringify({
            runs: translator(language, found)(webFolders().flatMap(folderMessages)),
            daemon: Object.fromEntries(readDaemonCatalog(language)),
          }),
        ),
      );
  },
  transformIndexHtml: { order: 'pre', handler: (html) => html.replace('./main.tsx', `/${BOOT_FILE}`) },
});

export function catalogs(): Plugin[] {
  const found: Found = { byFile: new Map(), numbers: new Map() };
  return [replaceMessages(found), emitCatalogs(found), serveCatalogs(found)];
}
