// Works out Claude's default settings. A resumed session does not show them: it restores its last model and plan mode.
import type { Launch } from '../../protocol/events.ts';
import type { Settings } from '../../protocol/records.ts';
import type { Greeting, KnownSettings } from './cli.ts';

/** Claude ignores some default modes if they come from a project's files, and does not report which it used. */
const PROJECT_SOURCES = ['projectSettings', 'localSettings'];

export interface Defaults extends Settings {
  /** The model's name as written in the user's settings. It is unset if Claude's built-in default applies. */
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
