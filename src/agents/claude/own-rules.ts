// "Always allow" makes Claude write a rule into the project. That one is the user's own word, and needs no trust.
// Nor does a schedule that Claude made in one of their threads.
import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { readWhole } from '../common/files.ts';

const fileIn = (stateFolder: string) => path.join(stateFolder, 'allowed-rules.jsonl');

/** Claude escapes a rule's brackets and backslashes when it writes it. */
const lineOf = (project: string, rule: string) => JSON.stringify([project, rule.replaceAll('\\', '')]);

export function rememberOwnRules(stateFolder: string, project: string, rules: string[]): void {
  const isKnown = ownRuleTest(stateFolder, project);
  const added = rules.filter((rule) => !isKnown(rule));
  mkdirSync(stateFolder, { recursive: true, mode: 0o700 });
  appendFileSync(fileIn(stateFolder), added.map((rule) => `${lineOf(project, rule)}\n`).join(''), { mode: 0o600 });
}

export function ownRuleTest(stateFolder: string, project: string): (rule: unknown) => boolean {
  let lines: Set<string> | undefined;
  return (rule) => {
    lines ??= new Set(readWhole(fileIn(stateFolder))?.split('\n'));
    return typeof rule === 'string' && lines.has(lineOf(project, rule));
  };
}
