type Sample = Record<string, number>;

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? Number.NaN;
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * The median of each figure for each subject. Subjects take turns, and each round begins with another,
 * so that a slow stretch of the machine falls on all alike. The first `warmUps` rounds do not count.
 */
export async function interleaved<Name extends string, Subject, Result extends Sample>(
  subjects: Record<Name, Subject>,
  { rounds, warmUps = 0 }: { rounds: number; warmUps?: number },
  measure: (subject: Subject) => Promise<Result>,
): Promise<Record<Name, Result>> {
  const runs = Object.entries<Subject>(subjects).map(([name, subject]) => ({ name, subject, samples: [] as Result[] }));
  for (let round = 0; round < warmUps + rounds; round++) {
    const first = round % runs.length;
    for (const { subject, samples } of [...runs.slice(first), ...runs.slice(0, first)]) {
      const sample = await measure(subject);
      if (round >= warmUps) samples.push(sample);
    }
  }
  return Object.fromEntries(runs.map(({ name, samples }) => [name, medians(samples)])) as Record<Name, Result>;
}

function medians(samples: Sample[]): Sample {
  const medianOf = (key: string) =>
    percentile(
      samples.flatMap((sample) => sample[key] ?? []),
      0.5,
    );
  return Object.fromEntries(Object.keys(samples[0] ?? {}).map((key) => [key, medianOf(key)]));
}

/** Sets subjects up one after another, so that none starts under another's load. */
export async function each<Name extends string, From, To>(
  subjects: Record<Name, From>,
  setUp: (subject: From) => Promise<To>,
): Promise<Record<Name, To>> {
  const made = {} as Record<Name, To>;
  for (const name of Object.keys(subjects) as Name[]) made[name] = await setUp(subjects[name]);
  return made;
}
