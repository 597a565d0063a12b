import type { IBufferCellPosition, ILink, ILinkProvider, Terminal } from '@xterm/xterm';
import type { OpenThread } from '../thread/context.ts';
import { locate } from './locate.ts';
import { mentionsIn } from './mentions.ts';

/** A wrapped line is followed for this many rows in each direction. */
const MAX_WRAPPED_ROWS = 10;

export function fileLinks(terminal: Terminal, { threadId, pane }: OpenThread): ILinkProvider {
  return {
    provideLinks(row, provide) {
      const { text, cells } = lineAt(terminal, row - 1);
      const links = mentionsIn(text).map(async ({ path: name, line, endLine, start, end }): Promise<ILink[]> => {
        const path = await locate(threadId, name);
        const range = { start: cells[start], end: cells[end - 1] } as ILink['range'];
        const activate = () => pane.set({ kind: 'files', path, line, endLine });
        return path ? [{ range, text: text.slice(start, end), activate }] : [];
      });
      void Promise.all(links).then((all) => provide(all.flat()));
    },
  };
}

/** Returns the whole line that a row is part of, and the cell of each UTF-16 unit, since characters differ in width. */
function lineAt({ buffer: { active } }: Terminal, row: number) {
  let [first, last] = [row, row];
  while (row - first < MAX_WRAPPED_ROWS && active.getLine(first)?.isWrapped) first--;
  while (last - row < MAX_WRAPPED_ROWS && active.getLine(last + 1)?.isWrapped) last++;
  let text = '';
  const cells: IBufferCellPosition[] = [];
  for (let y = first; y <= last; y++) {
    const line = active.getLine(y);
    for (let x = 0; line && x < line.length; x++) {
      const cell = line.getCell(x);
      if (cell?.getWidth()) text += cell.getChars() || ' ';
      while (cells.length < text.length) cells.push({ x: x + 1, y: y + 1 });
    }
  }
  return { text, cells };
}
