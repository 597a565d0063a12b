import { acp } from './acp/adapter.ts';
import { ANY, CODEBUDDY, COPILOT, CURSOR, GEMINI, GROK, OMP, QWEN } from './acp/presets.ts';
import type { Adapter } from './adapter.ts';
import { claude } from './claude/adapter.ts';
import { codex } from './codex/adapter.ts';
import { demo } from './demo/adapter.ts';
import { opencode } from './opencode/adapter.ts';
import { pi } from './pi/adapter.ts';

/** One line for each folder beside this file, and for each ACP preset. */
export const ADAPTERS: ReadonlyMap<string, Adapter> = new Map<string, Adapter>([
  ['claude', claude],
  ['opencode', opencode],
  ['pi', pi],
  ['codex', codex],
  ['gemini', acp(GEMINI)],
  ['cursor', acp(CURSOR)],
  ['grok', acp(GROK)],
  ['codebuddy', acp(CODEBUDDY)],
  ['omp', acp(OMP)],
  ['qwen', acp(QWEN)],
  ['copilot', acp(COPILOT)],
  ['acp', acp(ANY)],
  ['demo', demo],
]);
