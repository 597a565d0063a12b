// The files of a thread's checkout, as they are read, saved and listed.
import { z } from 'zod';

const stamp = z.string().describe('Changes whenever the file is written, even with the same bytes');

export const FilePlace = z.object({
  path: z.string().describe('From the root of the checkout, with links resolved'),
  stamp,
});
export type FilePlace = z.infer<typeof FilePlace>;

export const SavedFile = FilePlace.extend({
  version: z.string().describe('Changes with its bytes. Give it to the next save'),
  bytes: z.number(),
});
export type SavedFile = z.infer<typeof SavedFile>;

export const FileContent = SavedFile.extend({
  root: z.string().describe('The root of the checkout'),
  text: z.string().describe('With its own line ends, and without a BOM. Empty for a binary file'),
  readOnly: z
    .object({ cause: z.enum(['binary', 'encoding', 'size', 'permission']), message: z.string() })
    .optional()
    .describe('Why it cannot be saved. With `size`, `text` is only its start'),
});
export type FileContent = z.infer<typeof FileContent>;

export const FolderEntry = z.object({
  name: z.string(),
  kind: z.enum(['file', 'folder', 'other']).describe('`other` cannot be opened, such as a link that leads outside'),
});
export type FolderEntry = z.infer<typeof FolderEntry>;

export const FolderListing = z.object({
  path: z.string(),
  entries: z.array(FolderEntry).describe('Folders first, then by name'),
  more: z.boolean().describe('It has more entries than are listed'),
});
export type FolderListing = z.infer<typeof FolderListing>;
