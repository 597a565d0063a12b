// Finds the files that an agent named in its commands and replies.
import path from 'node:path';

/**
 * Returns a test of whether `text` names one of `files`, which are relative to `root`. The agent may work in a
 * subfolder, so the end of a path is enough, unless another of the files ends in the same way.
 */
export function namedIn(text: string, files: string[], root: string): (file: string) => boolean {
  return (file) => {
    const parts = file.split('/');
    const ends = parts.map((_, at) => parts.slice(at).join('/'));
    const isShared = (end: string) => files.some((other) => other !== file && `/${other}`.endsWith(`/${end}`));
    const isThere = (name: string) => wholePath(name).test(text);
    return isThere(path.join(root, file)) || ends.some((end) => isThere(end) && (end === file || !isShared(end)));
  };
}

/** Does not match a part of another path, such as `.env` in `.env.example` or `index.ts` in `web/index.ts`. */
function wholePath(name: string): RegExp {
  const literal = name.replace(/[^\w]/g, (sign) => (/[/\\]/.test(sign) ? '[/\\\\]' : `\\${sign}`));
  return new RegExp(`(?<![\\w./\\\\-])(\\.\\.?[/\\\\])*${literal}(?![\\w/-]|\\.\\w)`);
}
