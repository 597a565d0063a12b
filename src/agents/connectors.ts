// Only the runner imports this registry. The code behind it would double what the daemon parses at its start.

import { PRESETS } from './acp/presets.ts';
import type { Connect, Park } from './adapter.ts';

export const CONNECTORS: ReadonlyMap<string, Connect> = new Map<string, Connect>([
  ['claude', async (context) => (await import('./claude/connection.ts')).ClaudeConnection.open(context)],
  ['opencode', async (context) => (await import('./opencode/connection.ts')).connect(context)],
  ['pi', async (context) => (await import('./pi/connection.ts')).connect(context)],
  ['codex', async (context) => (await import('./codex/connect.ts')).connect(context)],
  ...Object.entries(PRESETS).map(([name, preset]): [string, Connect] => [
    name,
    async (context) => (await import('./acp/connection.ts')).connect(preset, context),
  ]),
  ['demo', async (context) => (await import('./demo/connection.ts')).connect(context)],
]);

export const PARKERS: ReadonlyMap<string, Park> = new Map<string, Park>([
  ['claude', async (context) => (await import('./claude/spare.ts')).ParkedClaude.start(context)],
]);
