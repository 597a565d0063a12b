import { useLayoutEffect, useMemo, useRef } from 'react';
import stripAnsi from 'strip-ansi';
import { Clipped } from './Clipped.tsx';
import { Scrollable } from './CodeBlock.tsx';

/** Removes escape codes and, as a terminal does, keeps only the last state of a line that was rewritten with \r. */
function asShown(output: string): string {
  const lines = stripAnsi(output).trimEnd().split(/\r?\n/);
  return lines.map((line) => line.split('\r').findLast(Boolean) ?? '').join('\n');
}

/** Shows a program's output. While `live`, it scrolls to the end unless the user has scrolled up. */
export function Output({ text, live }: { text: string; live: boolean }) {
  const box = useRef<HTMLDivElement>(null);
  const follows = useRef(live);
  const shown = useMemo(() => asShown(text), [text]);
  useLayoutEffect(() => {
    if (shown && follows.current && box.current) box.current.scrollTop = box.current.scrollHeight;
  }, [shown]);
  return (
    <Scrollable
      ref={box}
      className="code-scroll output"
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        follows.current = live && scrollHeight - scrollTop - clientHeight < 8;
      }}
    >
      <pre className="code">
        <Clipped text={shown} />
      </pre>
    </Scrollable>
  );
}
