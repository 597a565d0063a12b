// What Claude uses where the user has chosen nothing. A resumed session comes back with its last model, and in plan mode.
import type { Launch } from '../../protocol/events.ts';
import type { Settings } from '../../protocol/records.ts';
import type { Greeting, KnownSettings } from './cli.ts';

/** Claude does not take every mode from a project's files, and does not say which it took. */
const PROJECT_SOURCES = ['projectSettings', 'localSettings'];

export interface Defaults extends Settings {
  /** The model as the user's settings name it; absent for Claude's own. */
  named?: string;
}

function argument({ args }: Launch, flag: string): string | undefined {
  const at = args.indexOf(flag);
  return at >= 0 ? args[at + 1] : args.find((arg) => arg.startsWith(`${flag}=`))?.slice(flag.length + 1);
}

export function defaultsOf({ effective, sources = [] }: KnownSettings, { models }: Greeting, launch: Launch): Defaults {
  const named =
    argument(launch, '--model') || effective?.env?.ANTHROPIC_MODEL || launch.env.ANTHROPIC_MODEL || effective?.model;
  const listed = models.find(({ value }) => value === (named ?? 'default'));
  const mode = effective?.permissions?.defaultMode;
  const isOwn = sources.some(
    ({ source, settings }) => !PROJECT_SOURCES.includes(source) && settings.permissions?.defaultMode === mode,
  );
  return {
    named,
    model: listed?.resolvedModel ?? named,
    mode: argument(launch, '--permission-mode') ?? ((isOwn || mode === 'plan') && mode ? mode : 'default'),
  };
}
