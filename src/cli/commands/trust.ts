import path from 'node:path';
import { daemon } from '../daemon.ts';
import { EXIT } from '../exit.ts';
import { shownPath } from '../text/format.ts';
import { type JsonOption, report } from '../text/output.ts';
import { findingLines } from '../trust.ts';

export async function trust(folder: string | undefined, options: JsonOption & { check?: boolean; revoke?: boolean }) {
  const client = await daemon();
  const cwd = path.resolve(folder ?? '.');
  const state = options.check
    ? await client.call('getTrust', { cwd })
    : await client.call('setTrust', { cwd, trusted: !options.revoke });
  const { findings, trusted } = state;
  const verdict = findings.length
    ? `is ${trusted ? '' : 'not '}trusted. It carries:`
    : `${options.check || options.revoke ? '' : 'is trusted. So far it '}carries nothing that needs trust.`;
  report(options, state, `${shownPath(state.cwd)} ${verdict}`, ...findingLines(findings));
  if (options.check && !trusted) process.exitCode = EXIT.needs_user;
}
