// The options --at and --in.
import { type Command, Option } from 'commander';
import { parseMoment, refuseMisreadTimeZone } from './local-time.ts';
import { parseDuration } from './options.ts';

export interface MomentOptions {
  at?: number;
  in?: number;
}

export const momentOf = (options: MomentOptions) => (options.in ? Math.round(Date.now() + options.in) : options.at);

/** `others` are the options that cannot be given with a time. */
export function withMoment(command: Command, others: string[]): Command {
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
