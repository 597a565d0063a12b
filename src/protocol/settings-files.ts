// The schemas of the calls that read and change the config and a project's `.afterturn.json`.
import { z } from 'zod';
import { APPEND, HIDDEN } from './key-paths.ts';

const key = z
  .string()
  .min(1)
  .max(4096)
  .refine((name) => name !== '__proto__', 'cannot be a key');

export const KeyChange = z.strictObject({
  path: z
    .array(z.union([key, z.int().min(APPEND)]))
    .min(1)
    .max(10)
    .describe(`Keys and list positions, such as ["unattended", "dayUsd"]. The position ${APPEND} adds to a list`),
  value: z.unknown().nonoptional().describe(`\`null\` removes the key. "${HIDDEN}" leaves a secret as it is`),
  was: z.unknown().optional().describe('The value that was shown, or `null` for none. Another value there gives 409'),
});
export type KeyChange = z.infer<typeof KeyChange>;

export const FileChange = z.strictObject({
  changes: z.array(KeyChange).min(1).max(100).describe('All are made, in order, or none'),
  version: z.string().optional().describe('If the file has changed since this version, the call gives 409'),
});
export type FileChange = z.infer<typeof FileChange>;

const values = z.record(z.string(), z.unknown());

const FileView = z.object({
  file: z.string(),
  version: z.string(),
  values: values.describe(`What the file sets, or last set while it was right. A secret reads "${HIDDEN}"`),
  problems: z.array(z.string()).describe('What is wrong with the file, each with its line and cause'),
});

export const ConfigView = FileView.extend({
  defaults: values.describe('What applies to a key that is not set'),
  portProblems: z.array(z.string()).describe('Why `port` or `remoteAccess` could not be applied'),
  projectProblems: z
    .array(z.string())
    .optional()
    .describe('What is wrong with each `.afterturn.json` whose last good commands are in force'),
});
export type ConfigView = z.infer<typeof ConfigView>;

export const ProjectFileView = FileView.extend({
  unapproved: z.array(z.string()).describe('The names of the commands that the user has not approved'),
});
export type ProjectFileView = z.infer<typeof ProjectFileView>;
