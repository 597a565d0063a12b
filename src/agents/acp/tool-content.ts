// Extracts the text, diffs and images from a tool call's content.
import type { Attachment, Diff } from '../../protocol/records.ts';
import { savedImage } from '../common/attachments.ts';
import { diffOfPatch, diffOfTexts, shownPath } from '../common/diff.ts';
import { type Fields, fields, list, string } from '../common/fields.ts';
import { type Host, textOf } from './frames.ts';

/** Agents put output in a code fence so that editors do not render it as Markdown. Afterturn never does. */
const unfenced = (text: string) => /^(`{3,})\w*\n(.*)\n\1\n?$/s.exec(text)?.[2] ?? text;

export function outputIn(content: Fields[]): string {
  return content
    .map((part) => unfenced(textOf(part.content)))
    .filter(Boolean)
    .join('\n');
}

export function diffsIn(content: Fields[], cwd: string): Diff[] {
  return content.flatMap((part) => {
    if (part.type !== 'diff') return [];
    const file = string(part.path);
    if (!file) return diffsOfChanges(part, cwd);
    const before = string(part.oldText) ?? '';
    return diffOfTexts(shownPath(cwd, file), before ? 'edit' : 'add', before, string(part.newText) ?? '');
  });
}

/** Protocol 2 sends a list of files, and one git patch that covers all of them. */
function diffsOfChanges({ changes, patch }: Fields, cwd: string): Diff[] {
  const files = list(changes);
  const sections = (string(fields(patch).text) ?? '').split(/^(?=diff --git )/m);
  return files.map(({ operation, path }, index) => {
    const file = string(path) ?? '';
    const section =
      sections.length === files.length
        ? sections[index]
        : sections.find((text) => text.slice(0, text.indexOf('\n')).endsWith(file));
    const change = operation === 'add' || operation === 'delete' ? operation : 'edit';
    return diffOfPatch(shownPath(cwd, file), section ?? '', change);
  });
}

export function imagesIn(content: Fields[], host: Host): Attachment[] {
  return content.flatMap((part) => {
    const { type, data, mimeType } = fields(part.content);
    if (type !== 'image' || typeof data !== 'string') return [];
    return savedImage(host, string(mimeType) ?? 'image/png', data);
  });
}
