import type { Finding } from '../protocol/agents.ts';

/** For the `shown` of `setTrust`. A machine with an older Afterturn gives no digests, and takes none. */
export function digestsOf(findings: Finding[]): string[] | undefined {
  const digests = findings.flatMap(({ digest }) => digest ?? []);
  return digests.length === findings.length ? digests : undefined;
}
