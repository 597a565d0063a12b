import type { Command } from 'commander';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Machine } from '../../protocol/remote.ts';
import { daemon } from '../daemon.ts';
import { add, addGroup } from '../grammar.ts';
import { clean, oneLine } from '../text/clean.ts';
import { shellWord } from '../text/format.ts';
import { type JsonOption, paint, report } from '../text/output.ts';
import { reportList } from '../text/table.ts';

const STATE_PAINT = { connected: paint.green, connecting: paint.yellow, unreachable: paint.red };

export function define(program: Command): void {
  const group = addGroup(program, 'machine', "show other machines' threads here, through SSH");
  add(group, 'list', 'list them (the default)', list, { isDefault: true }).alias('ls');
  add(group, 'add <name>', 'connect to a machine and save it', addMachine)
    .argument('<where...>', 'user@host for ssh; or, after --, a command such as: kubectl exec -i POD --')
    .option('--program <path>', 'where afterturn is on that machine, if it is not on its PATH');
  add(group, 'reconnect <name>', 'retry an unreachable machine now', reconnect);
  add(group, 'remove <name>', 'forget a machine; its threads keep running there', remove).alias('rm');
}

async function list(options: JsonOption): Promise<void> {
  const { machines } = await (await daemon()).call('listMachines');
  await reportList(
    options,
    { machines },
    {
      header: ['NAME', 'STATE', 'THROUGH'],
      rows: machines.map((machine) => [machine.name, STATE_PAINT[machine.state](machine.state), through(machine)]),
      empty: 'No other machines yet. Try `afterturn machine add NAME user@host`.',
      remarks: machines.flatMap(({ name, problem }) => (problem ? ['', `${paint.bold(name)}: ${clean(problem)}`] : [])),
    },
  );
}

async function addMachine(name: string, where: string[], options: JsonOption & { program?: string }): Promise<void> {
  const reach = where.length === 1 ? { ssh: where[0] } : { command: where };
  const machine = await (await daemon()).call('addMachine', { name, ...reach, program: options.program });
  const next = `Start a thread there with \`afterturn run --machine ${name} -C FOLDER "…"\`, or in the web app.`;
  report(options, machine, `${name} is connected, and its threads now show here.`, next);
}

async function reconnect(name: string, options: JsonOption): Promise<void> {
  const machine = await (await daemon()).call('reconnectMachine', { name });
  if (machine.problem) throw new AfterturnError('machine_unavailable', `${name} is unreachable. ${machine.problem}`);
  report(options, machine, `${name} is connected.`);
}

async function remove(name: string, options: JsonOption): Promise<void> {
  await (await daemon()).call('removeMachine', { name });
  report(options, { name }, `Removed ${name}. Its daemon and its threads keep running there.`);
}

function through({ ssh, command = [] }: Machine): string {
  return ssh ? `ssh ${oneLine(ssh)}` : command.map(shellWord).join(' ');
}
