import remend from 'remend';

const OPTIONS = { linkMode: 'text-only', katex: false, htmlTags: false, singleTilde: false } as const;

/** Closes an unfinished emphasis, code span or link in the last line, so its raw markup does not flash on screen. */
export function closeMarkup(source: string): string {
  const isInFence = (source.match(/^\s*(```|~~~)/gm)?.length ?? 0) % 2 === 1;
  const lineStart = source.lastIndexOf('\n') + 1;
  const line = source.slice(lineStart);
  if (isInFence || line.length > 2000 || /^\s*(```|~~~)/.test(line)) return source;
  return source.slice(0, lineStart) + remend(line, OPTIONS);
}
