// Divides the first load into the main bundle, a chunk for threads, and one for the inbox and new threads.
import type { Rolldown } from 'vite';

type Graph = Pick<Rolldown.ChunkingContext, 'getModuleInfo'>;

export const PAGES = { thread: /\/thread\/Threads\.tsx$/, home: /\/home\/Home\.tsx$/ };

/** Whether a chain of static imports leads from a matching module to this one. */
function isImportedBy(root: RegExp, id: string, graph: Graph): boolean {
  const chain = new Set([id]);
  for (const link of chain) {
    if (root.test(link.replaceAll('\\', '/'))) return true;
    for (const importer of graph.getModuleInfo(link)?.importers ?? []) chain.add(importer);
  }
  return false;
}

function isInMainBundle(id: string, graph: Graph): boolean {
  if (id.includes('node_modules')) return false;
  const isShared = Object.values(PAGES).every((page) => isImportedBy(page, id, graph));
  return isShared || isImportedBy(/\/web\/index\.html$/, id, graph);
}

/** Left alone, the bundler would make dozens of small files. A group also takes what its modules import. */
export const PAGE_GROUPS: Rolldown.CodeSplittingGroup[] = [
  { name: (id, graph) => (isInMainBundle(id, graph) ? 'index' : null), priority: 1 },
  ...Object.entries(PAGES).map(([page, root]) => ({
    name: `index-${page}`,
    test: (id: string) => root.test(id.replaceAll('\\', '/')),
  })),
];
