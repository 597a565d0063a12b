import { UnfoldVertical } from 'lucide-react';
import { memo, useMemo, useState } from 'react';
import { type PatchLine, parsePatch } from '../../client/review.ts';
import type { Diff } from '../../protocol/records.ts';
import { Button } from '../ui/Button.tsx';
import { baseName, plural, revealed } from '../ui/format.ts';
import { Scrollable } from './CodeBlock.tsx';
import { Coloured, useHighlighted } from './highlight.tsx';

const LINES_PER_STEP = 400;

export function DiffLines({ diff }: { diff: Diff }) {
  const lines = useMemo(() => parsePatch(revealed(diff.patch)), [diff.patch]);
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

const Lines = memo(function Lines({ lines, count, language }: { lines: PatchLine[]; count: number; language: string }) {
  const code = lines.slice(0, LINES_PER_STEP).map(({ text }) => text);
  const coloured = useHighlighted(code.join('\n'), language);
  return lines.slice(0, count).map(({ kind, before, after, text }, index) => {
    const Tag = kind === 'added' ? 'ins' : kind === 'removed' ? 'del' : 'span';
    const line = coloured[index];
    return (
      // biome-ignore lint/suspicious/noArrayIndexKey: a diff's lines never move
      <Tag key={index} className={`diff-line ${kind}`} data-number={after ?? before}>
        <span>{line ? <Coloured line={line} /> : text}</span>
      </Tag>
    );
  });
});
