import './code.css';
import { UnfoldVertical } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import { withPaths } from '../files/paths.tsx';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { Linked } from '../ui/Link.tsx';
import { clip, countLines, endOfHead, guessLines, PIECE } from './clip.ts';

interface Props {
  text: string;
  /** Renders the start of the text. Without it, URLs and paths in the start and the end become links. */
  renderHead?(head: string): ReactNode;
}

/** Shows text of any size cheaply: it renders the start and the end, and the middle only when the user asks. */
export function Clipped({ text, renderHead }: Props) {
  const [showsAll, setShowsAll] = useState(false);
  const { head, middle, tail } = clip(text, PIECE);
  const lines = showsAll ? 0 : countLines(middle);
  return (
    <>
      {renderHead ? renderHead(head) : <Linked text={head} rest={withPaths} />}
      {middle && showsAll && <Pieces text={middle} />}
      {middle && !showsAll && (
        <ShowMore
          what={
            lines > 1
              ? t('{count, plural, one {# more line} other {# more lines}}', { count: lines })
              : t('{count, plural, one {# more character} other {# more characters}}', { count: middle.length })
          }
          onClick={() => setShowsAll(true)}
        />
      )}
      {renderHead ? tail : <Linked text={tail} rest={withPaths} />}
    </>
  );
}

export function ShowMore({ what, onClick }: { what: string; onClick(): void }) {
  return (
    <span className="clip-gap">
      <Button className="small" icon={UnfoldVertical} data-unfolds onClick={onClick}>
        {t('Show {what}', { what })}
      </Button>
    </span>
  );
}

function Pieces({ text }: { text: string }) {
  const pieces: ReactNode[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = endOfHead(text, PIECE, start);
    pieces.push(<Piece key={start} text={text.slice(start, end)} />);
  }
  return pieces;
}

/** One piece of the middle. The browser lays it out only when it is near the screen. */
const Piece = memo(function Piece({ text }: { text: string }) {
  return (
    <span
      className="clip-piece"
      style={{ containIntrinsicHeight: `auto ${guessLines(countLines(text), text.length)}lh` }}
    >
      {text}
    </span>
  );
});
