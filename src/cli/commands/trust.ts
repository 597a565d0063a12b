import { type Command, Option } from 'commander';
import { digestsOf } from '../../client/trust.ts';
import { daemon } from '../daemon.ts';
import { EXIT } from '../exit.ts';
import { add } from '../grammar.ts';
import { placeOf } from '../ids.ts';
import { shownPlace } from '../text/format.ts';
import { type JsonOption, report } from '../text/output.ts';
import { findingLines } from '../trust.ts';

export function define(program: Command): void {
  add(program, 'trust [folder]', "let agents use a folder's own hooks, servers and rules", trust)
    .option('--machine <name>', 'the folder is on that machine')
    .option('--check', 'only show what needs trust in the folder, and whether it is trusted')
    .addOption(new Option('--revoke', 'stop trusting the folder').conflicts('check'));
}

async function trust(
  folder: string | undefined,
  options: JsonOption & { check?: boolean; revoke?: boolean; machine?: string },
) {
  const client = await daemon();
  const place = placeOf(folder, options.machine);
  const look = () => client.call('getTrust', { ...place, all: true });
  if (options.revoke) await client.call('setTrust', { ...place, trusted: false });
  const before = await look();
  const grants = !options.check && !options.revoke;
  if (grants) await client.call('setTrust', { ...place, shown: digestsOf(before.findings) });
  const state = grants ? await look() : before;
  const { trusted } = state;
  // The findings from before trust was granted are printed, because only those include their content.
  const { findings } = trusted ? before : state;
  const verdict = findings.length
    ? `is ${trusted ? '' : 'not '}trusted. It contains:`
    : `${grants ? 'is trusted. So far it ' : ''}contains nothing that needs trust.`;
  report(options, state, `${shownPlace({ ...place, cwd: state.cwd })} ${verdict}`, ...findingLines(findings));
  if (!options.revoke && !trusted) process.exitCode = EXIT.needs_user;
}
