// Shows one file's changed lines, in a unified or a split view.
import './diff.css';
import { Fragment, memo, type ReactNode, useMemo, useState } from 'react';
import { cutAt, partnersIn, type Span, spansOf } from '../../client/changed-words.ts';
import { type PatchLine, parsePatch } from '../../client/review.ts';
import { t } from '../language/text.ts';
import { extensionOf, revealed } from '../ui/format.ts';
import { WhenNear } from '../ui/WhenNear.tsx';
import { Clipped, ShowMore } from './Clipped.tsx';
import { guessLines } from './clip.ts';
import { type ConflictSide, conflictSides } from './conflict-sides.ts';
import { Coloured, type Line, useHighlighted } from './highlight.tsx';
import { indexesIn, type PatchRow, partsOf } from './patch-parts.ts';

const INITIAL_PARTS = 3;
/** A line longer than this is not highlighted, and may be clipped. */
const MAX_LINE_CHARS = 1000;

export interface Commenting {
  begin(line: PatchLine): void;
  under(line: PatchLine): ReactNode;
}

interface Props {
  path: string;
  patch: string;
  isSplit?: boolean;
  commenting?: Commenting;
  hasConflicts?: boolean;
  /** Returns the controls to show above a hunk. */
  aboveHunk?(header: string, line: number): ReactNode;
}

export const DiffLines = memo(function DiffLines(props: Props) {
  const { path, patch, isSplit = false, commenting, hasConflicts, aboveHunk } = props;
  const lines = useMemo(() => parsePatch(revealed(patch)), [patch]);
  const parts = useMemo(() => partsOf(lines, isSplit), [lines, isSplit]);
  const partners = useMemo(() => partnersIn(lines), [lines]);
  const conflicts = useMemo(() => (hasConflicts ? conflictSides(lines) : undefined), [lines, hasConflicts]);
  const [showsAll, setShowsAll] = useState(false);
  const shown = useMemo(
    () =>
      (showsAll ? parts : parts.slice(0, INITIAL_PARTS)).map((rows) => {
        const indexes = indexesIn(rows);
        const text = indexes.map((index) => lines[index]?.text).join('\n');
        return { rows, indexes, text, height: `${guessLines(rows.length, text.length)}lh` };
      }),
    [lines, parts, showsAll],
  );
  const hidden = shown.reduce((left, { indexes }) => left - indexes.length, lines.length);
  return (
    <div className={`code diff ${isSplit ? 'split' : ''}`}>
      {shown.map(({ text, height, ...part }, at) => (
        <WhenNear key={`${isSplit} ${part.indexes[0]}`} startsNear={at === 0} {...{ text, height }}>
          <Part {...part} {...{ lines, partners, conflicts, commenting, aboveHunk }} language={extensionOf(path)} />
        </WhenNear>
      ))}
      {hidden > 0 && (
        <ShowMore
          what={t('{count, plural, one {# more line} other {# more lines}}', { count: hidden })}
          onClick={() => setShowsAll(true)}
        />
      )}
    </div>
  );
});

/** Marks the changed words within a line's coloured tokens. */
function withMarks(tokens: Line, spans: Span[]): ReactNode {
  let offset = 0;
  return tokens.flatMap(({ content, color }) =>
    cutAt(content, spans, offset).flatMap((piece, at) => {
      const Tag = at % 2 ? 'mark' : 'span';
      offset += piece.length;
      return piece ? (
        <Tag key={offset} style={{ color }}>
          {piece}
        </Tag>
      ) : (
        []
      );
    }),
  );
}

interface PartProps extends Pick<Props, 'aboveHunk'> {
  partners: Map<number, number>;
  conflicts?: (ConflictSide | undefined)[];
  lines: PatchLine[];
  rows: PatchRow[];
  indexes: number[];
  language: string;
  commenting?: Commenting;
}

const Part = memo(function Part(props: PartProps) {
  const { lines, rows, indexes, partners, conflicts, language, commenting, aboveHunk } = props;
  const code = indexes.map((index) => lines[index]?.text.slice(0, MAX_LINE_CHARS)).join('\n');
  const coloured = useHighlighted(code, language);
  const changed = useMemo(() => indexes.map((index) => spansOf(lines, partners, index)), [lines, partners, indexes]);

  function hunkBar([index]: number[]) {
    const { hunk, before = 1, after = before } = lines[index ?? -1] ?? {};
    return hunk && aboveHunk && <div className="hunk-bar">{aboveHunk(hunk, after)}</div>;
  }

  function cell(index = -1, side: number, { length: sides }: PatchRow) {
    const line = lines[index];
    if (!line || line.kind === 'gap') return <div key={side} className={`diff-line ${line ? 'gap' : 'absent'}`} />;
    const { kind, before, after, text, unended } = line;
    const Tag = kind === 'added' ? 'ins' : kind === 'removed' ? 'del' : 'span';
    const number = sides === 2 && side === 0 ? before : (after ?? before);
    const tokens = coloured[indexes.indexOf(index)];
    const spans = changed[indexes.indexOf(index)] ?? [];
    return (
      <div key={side} className={`diff-line ${kind}`} data-conflict={conflicts?.[index]}>
        {commenting ? (
          <button
            type="button"
            aria-label={
              after ? t('Comment on line {after}', { after }) : t('Comment on removed line {before}', { before })
            }
            data-number={number}
            onClick={() => commenting.begin(line)}
          />
        ) : (
          <span aria-hidden data-number={number} />
        )}
        <Tag data-unended={unended}>
          {text.length > MAX_LINE_CHARS ? (
            <Clipped text={text} renderHead={String} />
          ) : spans.length ? (
            withMarks(tokens ?? [{ content: text }], spans)
          ) : tokens ? (
            <Coloured line={tokens} />
          ) : (
            text
          )}
        </Tag>
      </div>
    );
  }

  return (
    <div className="diff-rows">
      {rows.map((row) => (
        <Fragment key={row.join()}>
          {hunkBar(indexesIn([row]))}
          {row.map(cell)}
          {commenting &&
            indexesIn([row]).map((index) => (
              <Fragment key={index}>{commenting.under(lines[index] as PatchLine)}</Fragment>
            ))}
        </Fragment>
      ))}
    </div>
  );
});
