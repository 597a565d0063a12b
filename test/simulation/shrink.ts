// Takes from a failing scenario every step and choice that the failure does not need.
import type { Scenario } from './scenario.ts';

/** A run that never settles can take seconds. */
const MAX_CPU_MS = 15_000;

/** Names the parts that can go, by kind: steps, settings, choices, choices of thread, and waits. */
const partsOf = ({ machine, steps }: Scenario): string[][] => [
  steps.flatMap((step, at) => (step.do === 'begin' || step.do === 'settle' ? [] : `step ${at}`)),
  [...Object.keys(machine).filter((key) => key !== 'quirks'), ...(machine.quirks ?? [])],
  steps.flatMap(({ choices = {} }, at) => Object.keys(choices).map((key) => `${at} ${key}`)),
  steps.flatMap(({ thread }, at) => (thread ? `thread ${at}` : [])),
  steps.flatMap(({ thenMs }, at) => (thenMs ? `wait ${at}` : [])),
];

function without({ machine, steps }: Scenario, gone: Set<string>): Scenario {
  const kept = (fields: object, prefix = '') => {
    const entries = Object.entries(fields).filter(([key]) => !gone.has(prefix + key));
    return entries.length ? Object.fromEntries(entries) : undefined;
  };
  const quirks = machine.quirks?.filter((quirk) => !gone.has(quirk));
  return {
    machine: { ...kept(machine), quirks: quirks?.length ? quirks : undefined },
    steps: steps
      .map((step, at) => ({
        do: step.do,
        thread: (!gone.has(`thread ${at}`) && step.thread) || undefined,
        thenMs: (!gone.has(`wait ${at}`) && step.thenMs) || undefined,
        choices: kept(step.choices ?? {}, `${at} `),
      }))
      .filter((_, at) => !gone.has(`step ${at}`)),
  };
}

/** Tries without large groups of parts first, and then without ever smaller ones. */
export async function shrink(failing: Scenario, stillFails: (scenario: Scenario) => Promise<boolean>) {
  let best = without(failing, new Set());
  // A run that never settles makes thousands of choices at its end, and seldom needs one.
  const plainEnd = { ...best, steps: best.steps.with(-1, { do: 'settle' }) };
  if (await stillFails(plainEnd)) best = plainEnd;
  const started = process.cpuUsage();
  const hasTime = () => process.cpuUsage(started).user / 1000 < MAX_CPU_MS;
  for (let before = ''; before !== JSON.stringify(best); ) {
    before = JSON.stringify(best);
    for (const kind of partsOf(best).keys()) {
      for (let size = partsOf(best)[kind].length; size > 0; size >>= 1) {
        for (let at = 0; at < partsOf(best)[kind].length && hasTime(); ) {
          const smaller = without(best, new Set(partsOf(best)[kind].slice(at, at + size)));
          if (await stillFails(smaller)) best = smaller;
          else at += size;
        }
      }
    }
  }
  return best;
}
