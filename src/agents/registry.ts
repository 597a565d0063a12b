import type { Adapter } from './adapter.ts';
import { claude } from './claude/adapter.ts';
import { codex } from './codex/adapter.ts';
import { demo } from './demo/adapter.ts';
import { opencode } from './opencode/adapter.ts';
import { pi } from './pi/adapter.ts';

/** One line for each folder beside this file. */
export const ADAPTERS: ReadonlyMap<string, Adapter> = new Map<string, Adapter>([
  ['claude', claude],
  ['opencode', opencode],
  ['pi', pi],
  ['codex', codex],
  ['demo', demo],
]);
