// The list of commands in the help. The build stores it, so that `--help` and Tab need not load every command's file.
import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { builtFile } from '../system/build.ts';
import { termOf } from './grammar.ts';

export type Outline = { name: string; term: string; summary: string }[];

export function outlineOf(program: Command): Outline {
  const commands = program.createHelp().visibleCommands(program);
  return commands.map((command) => ({ name: command.name(), term: termOf(command), summary: command.description() }));
}

export const storedOutline = (): Outline => JSON.parse(readFileSync(builtFile('commands.json'), 'utf8'));
