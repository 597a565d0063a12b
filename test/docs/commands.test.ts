// Every command that the docs or a message tells a user to run is one that the command line has.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { defaultOf, subcommandOf } from '../../src/cli/grammar.ts';
import { loadProgram } from '../../src/cli/program.ts';

const program = await loadProgram();

const root = path.resolve(import.meta.dirname, '../..');
const read = (file: string) => fs.readFileSync(path.join(root, file), 'utf8');
const filesIn = (folder: string) =>
  fs.readdirSync(path.join(root, folder), { recursive: true }).map((name) => path.join(folder, name));

const isPlaceholder = (word: string) => /^[A-Z…$]/.test(word);
const hasFlag = (command, flag: string) =>
  flag === '--help' || [...command.options, ...program.options].some(({ short, long }) => [short, long].includes(flag));

/** The command that the words name, and the words that are left for it. */
function resolve(words: string[], command = program) {
  const named = subcommandOf(command, words[0]);
  if (named) return resolve(words.slice(1), named);
  return { command: defaultOf.get(command) ?? command, rest: words };
}

function problemsOf(line: string): string[] {
  const words = line.replace(/"[^"]*"|'[^']*'/g, 'TEXT').replace(/( #| \\?\|| &&| \d?>| -- |[;)]).*/, '');
  const { command, rest } = resolve(words.replace(/[[\]]/g, '').split(' ').filter(Boolean).slice(1));
  const problems = [];
  const given = [];
  for (let at = 0; at < rest.length; at++) {
    const option = command.options.find(({ short, long }) => [short, long].includes(rest[at]));
    if (!/^--?[a-z]/i.test(rest[at])) given.push(rest[at]);
    else if (!hasFlag(command, rest[at]) && command.parent?.name() !== 'codex') problems.push(`no ${rest[at]}`);
    else if (option?.required || (option?.optional && !rest[at + 1]?.startsWith('-'))) {
      const value = rest[++at];
      if (value && !isPlaceholder(value) && option.argChoices?.includes(value) === false) problems.push(`no ${value}`);
    }
  }
  const takes = command.registeredArguments;
  const extra = takes.at(-1)?.variadic ? [] : given.slice(takes.length).filter((word) => !isPlaceholder(word));
  return [...problems, ...extra.map((word) => `no ${word}`)].map((problem) => `${line}: ${problem}`);
}

test('the check finds a command, an option or a choice that there is not', () => {
  const wrong = ['afterturn lst', 'afterturn daemon strat', 'afterturn ls --every', 'afterturn wait --until done'];
  expect(wrong.map((line) => problemsOf(line).length)).toEqual([1, 1, 1, 1]);
});

test('each command is listed beside its file, so that running it does not load every other command', async () => {
  const listed = program
    .createHelp()
    .visibleCommands(program)
    .filter((command) => command.name() !== 'help');
  for (const name of listed.flatMap((command) => [command.name(), ...command.aliases()])) {
    const alone = await loadProgram([name]);
    expect([name, subcommandOf(alone, name) !== undefined, alone.commands.length < program.commands.length]).toEqual([
      name,
      true,
      true,
    ]);
  }
});

test('every `afterturn` line in the docs and in messages names commands and options that exist', () => {
  const files = [...fs.readdirSync(root), ...filesIn('docs'), ...filesIn('src')];
  const lines = files.flatMap((file) => {
    if (/\.tsx?$/.test(file))
      return (
        read(file)
          .replace(/\$\{[^}]*\}/g, 'VALUE')
          .match(/(?<=`)afterturn [^`\\\n]*/g) ?? []
      );
    return file.endsWith('.md') ? (read(file).match(/(?<=^|[`(]|[|&] )afterturn [^`\n]*/gm) ?? []) : [];
  });
  expect(lines.length).toBeGreaterThan(100);
  expect(lines.flatMap(problemsOf)).toEqual([]);
});

test('the table of commands has every command, and only options that the commands of their row have', () => {
  const rows = read('docs/cli.md')
    .match(/## Commands\n\n(.*?)\n\n/s)[1]
    .split('\n')
    .slice(2);
  const listed = new Set();
  const strays = rows.flatMap((row) => {
    const spans = (cell: string) => (cell.match(/`[^`]+`/g) ?? []).map((span) => span.slice(1, -1).split(' '));
    const commands = spans(row.split('|')[1]).flatMap(([name]) => subcommandOf(program, name) ?? []);
    for (const command of commands) listed.add(command);
    const flags = spans(row).flatMap(([first]) => (first.startsWith('-') ? first : []));
    const family = commands.flatMap((command) => [command, ...command.commands]);
    return flags.filter((flag) => !family.some((command) => hasFlag(command, flag))).map((flag) => `${flag} in ${row}`);
  });
  const missing = program
    .createHelp()
    .visibleCommands(program)
    .filter((command) => !listed.has(command));
  expect([...strays, ...missing.map((command) => command.name())]).toEqual([]);
});
