// A scenario is what happened in one run. Unlike a seed, it tells the same story after the generator has changed.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Chosen } from './choices.ts';

export interface Step {
  /** An action of the user, a fault, `begin` for the start, or `settle` for the end of the faults. */
  do: string;
  /** A place among the threads that are not deleted. */
  thread?: number;
  /** How much time passes before the next step. */
  thenMs?: number;
  choices?: Chosen;
}

export interface Scenario {
  /** What differs from the plainest machine. */
  machine: { quirks?: string[]; idleReleaseMs?: number; maxLiveAgents?: number; maxTurns?: number };
  steps: Step[];
}

const FOLDER = path.join(import.meta.dirname, 'scenarios');

export const fileOf = (name: string) =>
  path.join(FOLDER, `${name.toLowerCase().replaceAll("'", '').replace(/\W+/g, '-')}.json`);

export const scenarioNames = () => readdirSync(FOLDER).map((file) => path.basename(file, '.json'));

export const readScenario = (name: string): Scenario => JSON.parse(readFileSync(fileOf(name), 'utf8'));

/** One step on each line. */
export function formatScenario({ machine, steps }: Scenario): string {
  const lines = steps.map((step) => `    ${JSON.stringify(step)}`);
  return `{\n  "machine": ${JSON.stringify(machine)},\n  "steps": [\n${lines.join(',\n')}\n  ]\n}\n`;
}
