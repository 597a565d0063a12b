import type { Command } from 'commander';
import type { Choice } from '../../protocol/records.ts';
import { daemon } from '../daemon.ts';
import { add } from '../grammar.ts';
import { namedThread } from '../ids.ts';
import { oneLine } from '../text/clean.ts';
import { dotted, excerpt } from '../text/format.ts';
import { type JsonOption, paint, print, report } from '../text/output.ts';
import { table } from '../text/table.ts';

export function define(program: Command): void {
  add(program, 'models [thread]', 'list models, efforts and permission modes', models)
    .option('--agent <name>', 'list them for this agent')
    .option('--machine <name>', 'list them for the named machine')
    .option('--commands', 'list slash commands instead');
}

async function models(
  name: string | undefined,
  options: JsonOption & { agent?: string; commands?: boolean; machine?: string },
) {
  const { client, summary } = name === undefined ? { client: await daemon() } : await namedThread(name);
  const machine = summary ? summary.machine : options.machine;
  const cwd = summary?.cwd ?? (machine ? undefined : process.cwd());
  const agent = options.agent ?? summary?.agent ?? (await client.call('listAgents', { machine, cwd })).defaultAgent;
  const catalog = await client.call('getCatalog', { agent, cwd, machine });
  if (options.json) return report(options, catalog);
  if (options.commands) {
    const rows = catalog.commands.map((command) => [
      excerpt(`/${command.name} ${command.argumentHint ?? ''}`, 40),
      excerpt(command.description, 200),
    ]);
    return print(await table(rows, ['COMMAND', 'ABOUT']));
  }
  const { model, mode } = { ...summary?.resolved, ...summary?.settings };
  const idCell = ({ id }: Choice, chosen?: string) => oneLine(id) + (id === chosen ? paint.green(' *') : '');
  const about = ({ label, description }: Choice) => oneLine(dotted(label, description));
  const modelRows = catalog.models.map((each) => [idCell(each, model), oneLine(each.efforts.join(',')), about(each)]);
  const modeRows = catalog.modes.map((each) => [idCell(each, mode), about(each)]);
  print(await table(modelRows, ['MODEL', 'EFFORTS', 'ABOUT']), '', await table(modeRows, ['MODE', 'ABOUT']));
}
