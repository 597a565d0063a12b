import type { Command } from 'commander';
import { AfterturnError } from '../../protocol/errors.ts';
import type { AgentAction } from '../../protocol/terminal.ts';
import { daemon } from '../daemon.ts';
import { CommandError, exitOnceWritten } from '../exit.ts';
import { add, addGroup } from '../grammar.ts';
import { attach, requireTerminal } from '../terminal/attach.ts';
import { confirm } from '../terminal/confirm.ts';
import type { AskOptions } from '../terminal/keyboard.ts';
import { oneLine } from '../text/clean.ts';
import { counted, dotted } from '../text/format.ts';
import { type JsonOption, note, paint, report } from '../text/output.ts';
import { table } from '../text/table.ts';

type Options = JsonOption & { machine?: string };

const ACTIONS: Record<AgentAction, string> = {
  'sign-in': "open a shell with the agent's own sign-in command typed",
  install: 'open a shell with the command that installs the agent typed',
  update: 'open a shell with the command that updates the agent typed',
};

export function define(program: Command): void {
  const group = addGroup(program, 'agents', 'list agents and accounts, add or remove one, or sign in');
  const commands = [
    add(group, 'list', 'list the agents, with their defaults in this folder', list, { isDefault: true }),
    add(group, 'add <agent> <label>', 'add an account with its own sign-in', addAccount).option(
      '--folder <path>',
      "where the agent keeps that account's files",
    ),
    add(group, 'remove <agent>', 'remove a profile; its folder and threads stay', remove).option('--yes', 'do not ask'),
    ...Object.entries(ACTIONS).map(([action, summary]) =>
      add(group, `${action} <agent>`, summary, (agent: string, { machine }: Options) =>
        openTerminal({ agent, action: action as AgentAction, machine }),
      ),
    ),
  ];
  for (const command of commands) command.option('--machine <name>', 'on the named machine');
}

async function list({ machine, ...options }: Options) {
  const listed = await (await daemon()).call('listAgents', { machine, cwd: machine ? undefined : process.cwd() });
  const rows = listed.agents
    .filter(({ scripted }) => !scripted)
    .map(({ name, label, defaults: { model, effort, mode } }) => [
      name + (name === listed.defaultAgent ? paint.green(' *') : ''),
      oneLine(label),
      oneLine(dotted(model, effort, mode)),
    ]);
  report(options, listed, await table(rows, ['AGENT', 'LABEL', 'DEFAULTS']));
}

async function addAccount(
  agent: string,
  label: string,
  { folder, machine, ...options }: Options & { folder?: string },
) {
  const added = await (await daemon()).call('addAccount', { agent, label, folder, machine });
  const signIn = `afterturn agents sign-in ${added.name}${machine ? ` --machine ${machine}` : ''}`;
  report(
    options,
    added,
    oneLine(`Added ${added.label}, with its files in ${added.folder}. Sign in with \`${signIn}\`.`),
  );
}

async function remove(agent: string, { machine, ...options }: Options & AskOptions & { yes?: boolean }) {
  const client = await daemon();
  const { threads, folder, isDefault } = await client.call('previewRemoveProfile', { agent, machine });
  const about = [
    threads && `${counted(threads, 'thread')} will stay readable, and can go on once switched to another agent.`,
    folder && oneLine(`${folder} stays, with its sign-in and sessions.`),
    isDefault && 'Where it is the default agent, that setting is removed.',
  ].flatMap((line) => line || []);
  const agrees = options.yes || (await confirm(options, about, `Remove the profile ${agent}?`, 'Remove it'));
  if (agrees === undefined) throw new AfterturnError('invalid_input', [...about, 'Add --yes to remove it.'].join('\n'));
  if (!agrees) throw new CommandError('stopped', 'Nothing was changed.');
  report(options, await client.call('removeProfile', { agent, machine }), `Removed the profile ${agent}.`, about);
}

async function openTerminal(place: { agent: string; action: AgentAction; machine?: string }) {
  requireTerminal();
  const client = await daemon();
  await client.call('openAgentTerminal', place);
  note(paint.dim('Enter runs the command. `exit` or Ctrl-] leaves.'));
  const outcome = await attach(client, place);
  const { open } = await client.call('closeAgentTerminal', { ...place, ifIdle: true });
  if (open) note(paint.dim('It is still running. The same command goes back to it.'));
  await exitOnceWritten(outcome.how === 'ended' ? (outcome.exitCode ?? 0) : 0);
}
