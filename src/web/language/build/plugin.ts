// Builds the catalogs into the app. Each message in the source becomes a short id and its parsed English. Each chunk
// gets one file of text for each other language, so a page loads only the text of the code that it has loaded.
import { createHash } from 'node:crypto';
import { createRequire } from 'node:module';
import path from 'node:path';
import { parse, TYPE } from '@formatjs/icu-messageformat-parser';
import { build } from 'rolldown';
import type { Plugin, Rolldown } from 'vite';
import type { BuiltCatalog, Parsed } from '../catalog.ts';
import { type Catalog, readCatalog, readDaemonCatalog, TRANSLATED } from './catalogs.ts';
import { folderMessages, type Message, messagesIn } from './messages.ts';
import { WEB_ROOT, webFolders } from './syntax.ts';

const PARSER = '@formatjs/icu-messageformat-parser';
const BOOT_FILE = 'boot.ts';

/** Two of 3,000 messages get the same id in about one of 200 versions. The build then fails and names them. */
const ID_CHARS = 5;

const idOf = ({ folder, key }: Message) =>
  createHash('sha256').update(`${folder}/${key}`).digest('base64url').slice(0, ID_CHARS);

function parsed(text: string, { hasTags }: Message): Parsed {
  const elements = parse(text, { ignoreTag: !hasTags, captureLocation: false });
  const [only] = elements;
  return elements.length === 1 && only?.type === TYPE.literal ? only.value : elements;
}

/** Returns a function that gives the translations of some messages, by id. One that is missing stays English. */
function translator(language: string): (messages: Message[]) => BuiltCatalog['messages'] {
  const catalogs: Record<string, Catalog> = {};
  return (messages) =>
    Object.fromEntries(
      messages.flatMap((message) => {
        catalogs[message.folder] ??= readCatalog(message.folder, language);
        const text = catalogs[message.folder]?.get(message.key);
        return text ? [[idOf(message), parsed(text, message)]] : [];
      }),
    );
}

/** The constants of boot.ts. */
const bootAddresses = (entry: string, catalogOf: (language: string) => string) => ({
  __ENTRY__: JSON.stringify(`/${entry}`),
  __CATALOGS__: JSON.stringify(Object.fromEntries(TRANSLATED.map((language) => [language, `/${catalogOf(language)}`]))),
});

function replaceMessages(byFile: Map<string, Message[]>): Plugin {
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
        byFile.set(file, messages);
        return messages.reduceRight((result, message) => {
          const { node, english = this.error('The first argument of t() must be a literal.', node.start) } = message;
          const built = JSON.stringify([idOf(message), parsed(english, message)]);
          return result.slice(0, node.start) + built + result.slice(node.end);
        }, code);
      },
    },
  };
}

function emitCatalogs(byFile: Map<string, Message[]>): Plugin {
  let boot = '';
  return {
    name: 'catalogs',
    apply: 'build',
    config: () => ({
      resolve: { alias: { [PARSER]: createRequire(import.meta.url).resolve(`${PARSER}/no-parser.js`) } },
    }),
    async generateBundle(_, bundle) {
      const names = new Map<string, string>();
      for (const message of [...byFile.values()].flat()) {
        const [id, name] = [idOf(message), `${message.folder}: ${message.key}`];
        if ((names.get(id) ?? name) !== name) this.error(`"${name}" has the id of "${names.get(id)}". Reword one.`);
        names.set(id, name);
      }

      const chunks = Object.values(bundle).filter((file) => file.type === 'chunk');
      const entry = chunks.find((chunk) => chunk.isEntry) as Rolldown.OutputChunk;
      const first = new Set([entry]);
      for (const chunk of first) for (const name of chunk.imports) first.add(bundle[name] as Rolldown.OutputChunk);
      const messagesOf = (chunk: Rolldown.OutputChunk) => chunk.moduleIds.flatMap((file) => byFile.get(file) ?? []);
      const emit = (name: string, source: string) => this.getFileName(this.emitFile({ type: 'asset', name, source }));

      const define = bootAddresses(entry.fileName, (language) => {
        const translate = translator(language);
        const later = chunks
          .filter((chunk) => !first.has(chunk) && messagesOf(chunk).length)
          .map((chunk) => [
            chunk.fileName,
            emit(`${language}.json`, JSON.stringify({ messages: translate(messagesOf(chunk)) })),
          ]);
        const catalog: BuiltCatalog = {
          messages: translate([...first].flatMap(messagesOf)),
          chunks: Object.fromEntries(later),
          daemon: Object.fromEntries(readDaemonCatalog(language)),
        };
        return emit(`index-${language}.json`, JSON.stringify(catalog));
      });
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
const serveCatalogs: Plugin = {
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
            messages: translator(language)(webFolders().flatMap(folderMessages)),
            daemon: Object.fromEntries(readDaemonCatalog(language)),
          }),
        ),
      );
  },
  transformIndexHtml: { order: 'pre', handler: (html) => html.replace('./main.tsx', `/${BOOT_FILE}`) },
};

export function catalogs(): Plugin[] {
  const byFile = new Map<string, Message[]>();
  return [replaceMessages(byFile), emitCatalogs(byFile), serveCatalogs];
}
