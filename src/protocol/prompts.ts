import { z } from 'zod';
import { LIMITS } from './limits.ts';

const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,49}$/u;
const MAX_CHARS = LIMITS.savedPromptChars;

/** The key `prompts` of the config and of `.afterturn.json`. */
export const PromptsByName = z.record(
  // This is no `regex`, because editors read the patterns of a JSON schema without Unicode classes.
  z
    .string()
    .refine((name) => NAME.test(name), 'use up to 50 letters, digits, - and _, and start with a letter or digit'),
  z.string().max(MAX_CHARS, `has more than ${MAX_CHARS} characters`).regex(/\S/, 'is empty'),
);

export const SavedPrompt = z.object({
  name: z.string(),
  text: z.string(),
  scope: z
    .enum(['user', 'project'])
    .describe("A project's prompt comes with its repository, so show it before sending"),
});
export type SavedPrompt = z.infer<typeof SavedPrompt>;
