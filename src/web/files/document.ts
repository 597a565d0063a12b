import { createContext } from 'react';

/** The folders that the links and pictures of a Markdown file start from. Both are absolute. */
export const DocumentFolders = createContext<{ root: string; folder: string } | undefined>(undefined);

/** Returns the path that a Markdown target names, or nothing if it names no file. */
export function pathIn(href: string, from?: { root: string; folder: string }): string | undefined {
  let path = href.replace(/^file:\/\/(\/(?=\w:))?/i, '');
  if (/^(\w[\w+.-]+:(?!\d)|\/\/|#)/.test(path)) return undefined;
  try {
    path = decodeURIComponent(path);
  } catch {
    // The path is not valid URL encoding, so its percent sign is part of the file name.
  }
  return from ? `${path.startsWith('/') ? from.root : from.folder}/${path}` : path;
}
