import { useLayoutEffect, useMemo, useRef } from 'react';
import stripAnsi from 'strip-ansi';
import { Clipped } from './Clipped.tsx';
import { Scrollable } from './CodeBlock.tsx';

/** As a terminal would leave it: no escape codes, and of a line that was rewritten only the last state. */
function asShown(output: string): string {
  const lines = stripAnsi(output).trimEnd().split(/\r?\n/);
  return lines.map((line) => line.split('\r').findLast(Boolean) ?? '').join('\n');
}

/** A program's output. While `live`, it follows the end unless the reader has scrolled away. */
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
