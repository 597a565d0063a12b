// The page's first script. Modules word their constants as they load, so it starts the main bundle only once the text
// is there. The two are fetched side by side. A top-level await in the bundle would stop the bundler merging chunks.
import { language } from './language/choice.ts';
import { fetchFirstThread } from './thread/first-page.ts';

/** The build fills in the addresses of the main bundle, and of the first page's text in each language. */
declare const __ENTRY__: string;
declare const __CATALOGS__: Record<string, string>;
/** It also lists the files of each page that a visit can begin with, by language. */
declare const __PAGE_FILES__: Record<string, Record<string, string[]> | undefined>;

const TEXT_TIMEOUT_MS = 15_000;

async function loadText(address: string): Promise<void> {
  const response = await fetch(address, { signal: AbortSignal.timeout(TEXT_TIMEOUT_MS) });
  globalThis.firstCatalog = await response.json();
  document.documentElement.lang = language;
}

globalThis.firstThread = fetchFirstThread();
// This fills the browser's cache. If it fails, the app fetches the files again and reports that.
const page = location.pathname.startsWith('/threads/') ? 'thread' : 'home';
for (const file of __PAGE_FILES__[language]?.[page] ?? [])
  fetch(`/${file}`)
    .then((response) => response.arrayBuffer())
    .catch(() => {});

const address = __CATALOGS__[language];
// Without its text the page still works, in English.
if (address) await loadText(address).catch(() => {});
await import(/* @vite-ignore */ __ENTRY__);
