import path from 'node:path';
import type { Diff } from '../../protocol/records.ts';

/** A path inside `cwd` as relative to it, and any other as it is. */
export function shownPath(cwd: string, file: string): string {
  const relative = path.relative(cwd, path.resolve(cwd, file));
  return relative && relative.split(path.sep)[0] !== '..' ? relative : file;
}

/** One file's unified diff, with or without its header. */
export function diffOfPatch(file: string, unified: string, change?: Diff['change']): Diff {
  const start = unified.search(/^@@ /m);
  const patch = start === -1 ? '' : unified.slice(start);
  const lines = patch.split('\n');
  const count = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  const implied = /^@@ -[01],0 /.test(patch) ? 'add' : 'edit';
  return { path: file, change: change ?? implied, patch, added: count('+'), removed: count('-') };
}

export function diffOfNewFile(file: string, content: string): Diff {
  const lines = content ? content.replace(/\n$/, '').split('\n') : [];
  const hunk = `@@ -0,0 +1,${lines.length} @@\n${lines.map((line) => `+${line}\n`).join('')}`;
  return diffOfPatch(file, lines.length ? hunk : '', 'add');
}
