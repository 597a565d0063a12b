import type { Command } from 'commander';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Settings } from '../../protocol/records.ts';
import { add } from '../grammar.ts';
import { namedThread } from '../ids.ts';
import { STOP_FLAG, type StopOption, withStopOffer } from '../in-the-way.ts';
import { repeated, withSettings } from '../options.ts';
import { oneLine } from '../text/clean.ts';
import { type JsonOption, paint, report } from '../text/output.ts';
import { table } from '../text/table.ts';

const NAMES = ['model', 'effort', 'mode'] as const;

export function define(program: Command): void {
  withSettings(add(program, 'set <thread>', 'change the agent, model, effort or permission mode', set))
    .option('--agent <name>', 'switch to this agent, which gets the conversation so far as text')
    .option(...STOP_FLAG)
    .option('--reset <setting>', "go back to the agent's own model, effort or mode; repeatable", repeated);
}

/** Changes the given settings and prints the result. With no options, it only prints the settings. */
async function set(
  name: string,
  options: JsonOption & StopOption & Settings & { agent?: string; reset?: string[] },
): Promise<void> {
  const { agent, reset = [] } = options;
  const unknown = reset.find((setting) => !NAMES.some((known) => known === setting));
  if (unknown !== undefined) {
    throw new AfterturnError('invalid_input', `--reset takes model, effort or mode, not "${unknown}".`);
  }
  const { client, threadId, summary } = await namedThread(name);
  const [model, effort, mode] = NAMES.map((key) => options[key] ?? (reset.includes(key) ? null : undefined));
  const isChanged = [agent, model, effort, mode].some((value) => value !== undefined);
  const update = () => client.call('updateThread', { threadId, agent, model, effort, mode });
  const thread = isChanged ? await withStopOffer({ client, threadId }, options, update) : summary;
  const rows = NAMES.map((key) => {
    const [chosen, used] = [thread.settings[key], thread.resolved[key]];
    return [key, chosen ? oneLine(chosen) : paint.dim(`the agent's own${used ? ` (${oneLine(used)})` : ''}`)];
  });
  report(options, thread, ...(await table([['agent', oneLine(thread.agent)], ...rows])));
}
