import type { Finding } from '../protocol/agents.ts';

/** Returns the `shown` input of `setTrust`. An older Afterturn neither sends nor accepts digests, so it gets none. */
export function digestsOf(findings: Finding[]): string[] | undefined {
  const digests = findings.flatMap(({ digest }) => digest ?? []);
  return digests.length === findings.length ? digests : undefined;
}
