import type { Command } from 'commander';
import { findDaemon } from '../../client/local.ts';
import { daemon } from '../daemon.ts';
import { add } from '../grammar.ts';
import { namedThread } from '../ids.ts';
import { openLink } from '../open-link.ts';
import { forwarding } from '../text/format.ts';
import { type JsonOption, note, report } from '../text/output.ts';

export function define(program: Command): void {
  add(program, 'open [thread]', 'open the web app', open).option('--print', 'only print the sign-in link');
}

async function open(name: string | undefined, options: JsonOption & { print?: boolean }): Promise<void> {
  await restartIfUpgraded();
  const { client, threadId } = name === undefined ? { client: await daemon() } : await namedThread(name);
  const opens = !options.print && !options.json;
  const link = await client.call('createSignInLink', threadId || !opens ? { threadId } : { cwd: process.cwd() });
  if (opens) {
    const lead = (await openLink(link.url, process.env.BROWSER))
      ? 'Opening your browser. If nothing appears, use'
      : 'Open';
    note(`${lead} this link, which signs one browser in:`);
    if (process.env.SSH_CONNECTION) note(`(Forward its port first: ${forwarding(link.url)})`);
  }
  report(options, link, link.url);
}

/** After an upgrade, an old daemon would serve the new web app from disk but lack the calls that it needs. */
async function restartIfUpgraded(): Promise<void> {
  const running = await findDaemon();
  if (!(await running?.call('status'))?.outdated) return;
  note('Afterturn was upgraded, so its daemon restarts. Agents keep working.');
  await (await import('./daemon.ts')).replaceDaemon(running);
}
