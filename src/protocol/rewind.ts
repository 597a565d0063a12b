// The schemas for the preview of a rewind or an undo, and for the summary that a thread keeps of each.

import { z } from 'zod';

const Action = z.enum(['restore', 'delete']);

const RewindFile = z.object({
  path: z.string().describe('Relative to the root of the checkout'),
  action: Action,
  by: z
    .enum(['edit', 'command'])
    .optional()
    .describe("In a rewind: one of the agent's edit tools wrote it, or it changed while the agent ran a command"),
  reason: z.string().optional().describe('A warning to read before choosing this file'),
  version: z.string().describe('Changes when the file, or what would be done to it, changes'),
});
export type RewindFile = z.infer<typeof RewindFile>;

const ExcludedFile = RewindFile.partial({ action: true, version: true })
  .required({ reason: true })
  .describe('A file that has an `action` can still be chosen in `only`');
export type ExcludedFile = z.infer<typeof ExcludedFile>;

export const RewindPreview = z.object({
  files: z.array(RewindFile).describe('The files that change, unless the call chooses others with `only`'),
  leftOut: z.array(ExcludedFile).describe('The files that stay as they are'),
  blocked: z.array(ExcludedFile).describe('If there are any such files, a call without `only` is refused'),
  refusal: z.string().optional().describe('Why no file can be restored'),
});
export type RewindPreview = z.infer<typeof RewindPreview>;

export const RewindSummary = z.object({
  id: z.string(),
  kind: z.enum(['rewind', 'discard', 'undo']),
  isDiscard: z.boolean().optional().describe('A discard or its undo, which can be undone while the agent works'),
  at: z.number().describe('Epoch milliseconds'),
  turns: z.number().describe('How many turns an undo of it brings back'),
  files: z.number().describe('How many files it changed'),
  about: z
    .string()
    .optional()
    .describe('The start of the message that began the first of those turns, or the discarded file'),
  state: z
    .enum(['running', 'failed', 'done', 'partly_undone'])
    .describe('`failed` means that only some files were changed, and no turns'),
});
export type RewindSummary = z.infer<typeof RewindSummary>;

export const UndoPreview = RewindPreview.extend({
  rewind: RewindSummary.describe('What is undone'),
  laterTurns: z.number().describe('How many turns were added since the rewind. The undo sets them aside'),
  lastTurnId: z.string().nullable().describe("The thread's newest turn"),
});
export type UndoPreview = z.infer<typeof UndoPreview>;

/** These input fields make sure that a rewind or an undo does exactly what its preview showed. */
export const SHOWN_FIELDS = {
  only: z
    .array(z.object({ path: z.string().min(1).max(4096), version: z.string().max(200).optional() }))
    .optional()
    .describe('Exactly these files of the preview. If one has another `version` by now, nothing is done'),
  lastTurnId: z
    .string()
    .max(200)
    .nullable()
    .optional()
    .describe("If this is not the thread's newest turn, nothing is done. `null` stands for no turn"),
};
export type Shown = z.infer<z.ZodObject<typeof SHOWN_FIELDS>>;
