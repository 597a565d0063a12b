import { acp } from './acp/adapter.ts';
import { PRESETS } from './acp/presets.ts';
import type { Adapter } from './adapter.ts';
import { claude } from './claude/adapter.ts';
import { codex } from './codex/adapter.ts';
import { demo } from './demo/adapter.ts';
import { opencode } from './opencode/adapter.ts';
import { pi } from './pi/adapter.ts';

/** Describes each agent. The code that runs one is in `connectors.ts`, and the code that imports in `importers.ts`. */
export const ADAPTERS: ReadonlyMap<string, Adapter> = new Map<string, Adapter>([
  ['claude', claude],
  ['opencode', opencode],
  ['pi', pi],
  ['codex', codex],
  ...Object.entries(PRESETS).map(([name, preset]): [string, Adapter] => [name, acp(preset)]),
  ['demo', demo],
]);
