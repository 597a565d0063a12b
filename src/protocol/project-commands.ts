// The commands that a project names in its `.afterturn.json`.

import type { Finding } from './agents.ts';
import { hasCode } from './errors.ts';
import { t } from './wording.ts';

export const PROJECT_FILE = '.afterturn.json';

/** `when` completes the sentence "It asks to run this …". */
export const PROJECT_COMMANDS = {
  setup: { when: t('in each new worktree'), example: 'npm ci' },
  run: { when: t('to start the dev server'), example: 'npm run dev' },
  check: { when: t('to check the work'), example: 'npm test' },
  teardown: { when: t('before a worktree is removed'), example: 'docker compose down' },
} as const;
export type CommandName = keyof typeof PROJECT_COMMANDS;

/** Shown wherever the user approves or types a command that Afterturn will run. */
export const COMMAND_WARNING = t("It runs outside the agent's sandbox, and runs code that the agent can edit.");

export interface UnapprovedCommand {
  file: string;
  command: string;
  /** The scripts that it runs and that have changed since it was approved. */
  changed: Finding[];
}

export const unapprovedCode = (name: CommandName) => (name === 'setup' ? 'setup_unapproved' : 'command_unapproved');

/** What a call was refused for, if that was the project's command of this name. */
export function unapprovedCommand(error: unknown, name: CommandName): UnapprovedCommand | undefined {
  const [found, ...changed] = hasCode(error, unapprovedCode(name)) ? (error.findings ?? []) : [];
  return found && { file: found.path, command: found.what, changed };
}
