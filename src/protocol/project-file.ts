// The schema of a project's `.afterturn.json`. Other keys are ignored, because a teammate may have a newer Afterturn.
import { z } from 'zod';
import type { CommandName } from './project-commands.ts';
import { PromptsByName } from './prompts.ts';

const MAX_COMMAND_CHARS = 10_000;

const command = z
  .string()
  .max(MAX_COMMAND_CHARS, `has more than ${MAX_COMMAND_CHARS} characters`)
  .regex(/^[^\0]*$/, 'holds a NUL character')
  .optional();

const commands = { setup: command, run: command, check: command, teardown: command } satisfies Record<
  CommandName,
  unknown
>;

export const ProjectFile = z.object({
  ...commands,
  prompts: PromptsByName.optional(),
});
export type ProjectFile = z.infer<typeof ProjectFile>;
