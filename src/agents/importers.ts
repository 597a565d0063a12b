// Only the import process imports this registry, which keeps the importers out of the other bundles.

import type { OpenImporter } from './adapter.ts';

export const IMPORTERS: ReadonlyMap<string, OpenImporter> = new Map<string, OpenImporter>([
  ['claude', async () => (await import('./claude/importer.ts')).openImporter()],
  ['opencode', async (context) => (await import('./opencode/importer.ts')).openImporter(context)],
  ['pi', async (context) => (await import('./pi/importer.ts')).openImporter(context)],
  ['codex', async (context) => (await import('./codex/importer.ts')).openImporter(context)],
]);
