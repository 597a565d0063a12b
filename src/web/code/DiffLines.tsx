import { UnfoldVertical } from 'lucide-react';
import { memo, useMemo, useState } from 'react';
import type { Diff } from '../../protocol/records.ts';
import { Button } from '../ui/Button.tsx';
import { baseName, plural, revealed } from '../ui/format.ts';
import { Scrollable } from './CodeBlock.tsx';
import { Coloured, useHighlighted } from './highlight.tsx';

interface DiffLine {
  kind: 'added' | 'removed' | 'same' | 'gap';
  number?: number;
  text: string;
}

const LINES_PER_STEP = 400;

function parse(patch: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let [before, after] = [1, 1];
  for (const line of revealed(patch.trimEnd()).split(/\r?\n/)) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const text = line.slice(1);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    if (line.startsWith('@@')) {
      if (lines.length) lines.push({ kind: 'gap', text: '' });
    } else if (line.startsWith('+')) lines.push({ kind: 'added', number: after++, text });
    else if (line.startsWith('-')) lines.push({ kind: 'removed', number: before++, text });
    else if (!line.startsWith('\\')) {
      before++;
      lines.push({ kind: 'same', number: after++, text });
    }
  }
  return lines;
}

export function DiffLines({ diff }: { diff: Diff }) {
  const lines = useMemo(() => parse(diff.patch), [diff.patch]);
  const [count, setCount] = useState(LINES_PER_STEP);
  const language = baseName(diff.path).split('.').at(-1)?.toLowerCase() ?? '';
  const hidden = lines.length - count;
  return (
    <Scrollable className="code-scroll">
      <div className="code diff">
        <Lines lines={lines} count={count} language={language} />
        {hidden > 0 && (
          <span className="clip-gap">
            <Button className="small" icon={UnfoldVertical} data-unfolds onClick={() => setCount(count * 4)}>
              Show more ({plural(hidden, 'line')} left)
            </Button>
          </span>
        )}
      </div>
    </Scrollable>
  );
}

const Lines = memo(function Lines({ lines, count, language }: { lines: DiffLine[]; count: number; language: string }) {
  const code = lines.slice(0, LINES_PER_STEP).map(({ text }) => text);
  const coloured = useHighlighted(code.join('\n'), language);
  return lines.slice(0, count).map(({ kind, number, text }, index) => {
    const Tag = kind === 'added' ? 'ins' : kind === 'removed' ? 'del' : 'span';
    const line = coloured[index];
    return (
      // biome-ignore lint/suspicious/noArrayIndexKey: a diff's lines never move
      <Tag key={index} className={`diff-line ${kind}`} data-number={number}>
        <span>{line ? <Coloured line={line} /> : text}</span>
      </Tag>
    );
  });
});
