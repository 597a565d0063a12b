// A path with a place in the file, as agents, compilers and test runners write it.

export interface FilePosition {
  path: string;
  line?: number;
  column?: number;
  endLine?: number;
}

/** What can follow a path: `:12`, `:12:5`, `:12-20`, `#L12`, `#L12C5-L20`, `(12,5)`, `", line 12` and ` (lines 12-20)`. */
export const POSITION =
  /:(\d{1,9})(?::(\d{1,9}))?(?:[-–](\d{1,9}))?|#L(\d{1,9})(?:C(\d{1,9}))?(?:-L?(\d{1,9})(?:C\d{1,9})?)?|\((\d{1,9})(?:, ?(\d{1,9}))?\)|"?,? (?:on |at |\()?lines? (\d{1,9})(?:[-–](\d{1,9}))?\)?/;
const AT_END = new RegExp(`(?:${POSITION.source})$`);

export function parsePosition(text: string): FilePosition {
  const match = AT_END.exec(text);
  if (!match?.index) return { path: text };
  const number = (...groups: number[]) => groups.map((group) => Number(match[group])).find(Boolean);
  return {
    path: text.slice(0, match.index),
    line: number(1, 4, 7, 9),
    column: number(2, 5, 8),
    endLine: number(3, 6, 10),
  };
}
