// The grammar of the commands for work that goes on while the user is away.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { add, addGroup } from './grammar.ts';
import { from } from './handlers.ts';
import { parseDuration, wholeNumber, withPrompt } from './options.ts';
import { refuseMisreadTimeZone } from './time-zone.ts';

/** A time of day is the next one to come. Both forms are local, unless a date carries an offset. */
export function parseMoment(text: string, now = new Date()): number {
  const [, date, hours, minutes] = /^(?:(\d{4}-\d\d-\d\d)[T ])?([01]?\d|2[0-3]):([0-5]\d)/.exec(text) ?? [];
  if (hours && !date && text === `${hours}:${minutes}`) {
    const on = (days: number) =>
      new Date(now.getFullYear(), now.getMonth(), now.getDate() + days, +hours, Number(minutes));
    return (on(0) > now ? on(0) : on(1)).getTime();
  }
  // A date such as 30 February would roll over into the next month.
  const exists = date && new Date(date).toJSON()?.startsWith(date);
  const at = exists ? Date.parse(text.replace(/[T ](\d+)/, (_, hour) => `T${hour.padStart(2, '0')}`)) : Number.NaN;
  if (Number.isNaN(at)) throw new InvalidArgumentError('Give a time such as 18:30 or "2030-01-31 09:00".');
  return at;
}

function withMoment(command: Command, others: string[]): Command {
  return command
    .addOption(
      new Option('--at <time>', 'at 18:30, or at "2030-01-31 09:00"')
        .argParser((text) => parseMoment(text))
        .conflicts(['in', ...others]),
    )
    .addOption(new Option('--in <time>', 'after this long, such as 90m').argParser(parseDuration).conflicts(others))
    .hook('preAction', () => {
      const { at, cron, timeZone } = command.opts();
      if (at || (cron && !timeZone)) refuseMisreadTimeZone();
    });
}

function withWhen(command: Command): Command {
  return withMoment(command, ['cron', 'timeZone'])
    .option('--cron <pattern>', 'again and again, such as "0 9 * * 1-5"')
    .option('--time-zone <zone>', 'of the pattern (default: yours)');
}

export function addAwayCommands(program: Command): void {
  program.commandsGroup('Walk away:');
  const trust = ['--trust', 'trust the folder without asking'] as const;

  const schedule = addGroup(program, 'schedule', 'send messages later, or again and again');
  add(schedule, 'list [thread]', 'list them (the default)', from('schedule', 'list'), { isDefault: true }).alias('ls');
  withWhen(withPrompt(add(schedule, 'add <thread>', 'schedule a message', from('schedule', 'add'))));
  withWhen(add(schedule, 'edit <schedule> [prompt...]', 'change its text or time', from('schedule', 'edit')));
  add(schedule, 'pause <schedule>', 'send nothing until it is resumed', from('schedule', 'pause'));
  add(schedule, 'resume <schedule>', 'let it run again', from('schedule', 'resume')).option(...trust);
  add(schedule, 'rm <schedule>', 'remove it', from('schedule', 'remove'));

  const carryOn = add(program, 'carry-on <thread>', 'go on when a usage limit resets', from('schedule', 'carryOn'));
  withMoment(carryOn, ['agent'])
    .option('--agent <name>', 'switch to this agent and go on now')
    .option('--mode <mode>', "that agent's permission mode; by default one that is no higher")
    .option(...trust);

  const notifications = addGroup(program, 'notifications', 'list or test notifications');
  add(notifications, 'list', 'list the latest (the default)', from('notifications', 'list'), { isDefault: true })
    .alias('ls')
    .option('-n, --limit <count>', 'how many (default: 30)', wholeNumber(1, 200));
  add(notifications, 'test', 'send one to every command, webhook and browser', from('notifications', 'test'));

  add(program, 'usage', 'show tokens, cost and plan limits', from('usage', 'usage'))
    .option('--days <count>', 'how many, up to today', wholeNumber(1, 366), 30)
    .addOption(new Option('--by <what>', 'only this table').choices(['day', 'project', 'agent', 'model']))
    .option('--machine <name>', "that machine's")
    .option('--time-zone <zone>', 'whose days (default: yours)');
}
