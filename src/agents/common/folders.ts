import path from 'node:path';

/** `cwd` and each folder above it, nearest first. */
export function foldersUpFrom(cwd: string): string[] {
  const parent = path.dirname(cwd);
  return parent === cwd ? [cwd] : [cwd, ...foldersUpFrom(parent)];
}
