// Records the rules that Claude writes into a project when the user chooses "Always allow", and the schedules that it
// creates in the user's threads. These come from the user, so they need no trust.
import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { readWhole } from '../common/files.ts';

const fileIn = (stateFolder: string) => path.join(stateFolder, 'allowed-rules.jsonl');

/** Backslashes are ignored, because Claude escapes a rule's brackets and backslashes when it saves the rule. */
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
