import './markdown.css';
import { memo, useState } from 'react';
import { definitionsIn, parseMarkdown } from '../../protocol/markdown/parse.ts';
import { Clipped } from '../code/Clipped.tsx';
import { CodeBlock } from '../code/CodeBlock.tsx';
import { countLines, guessLines, PIECE } from '../code/clip.ts';
import { useModule } from '../ui/hooks.ts';
import { WhenNear } from '../ui/WhenNear.tsx';
import { BlockSplitter, inParts, MAX_BLOCK_CHARS } from './blocks.ts';
import { renderTokens } from './tokens.tsx';

const PARTS_ALWAYS_DRAWN = 5;
const loadCloseMarkup = () => import('./close-markup.ts');

/** Renders Markdown. In a long text, only the start and the parts near the screen are rendered. */
export function Markdown({ text, growing = false }: { text: string; growing?: boolean }) {
  const [splitter] = useState(() => new BlockSplitter());
  const all = splitter.split(text, growing);
  const definitions = definitionsIn(all);
  const parts = inParts(all);
  const later = parts.splice(PARTS_ALWAYS_DRAWN);
  return (
    <div className="markdown-parts">
      <Blocks blocks={parts.flat()} definitions={definitions} growing={growing && !later.length} />
      {later.map((blocks, at) => {
        const source = blocks.join('');
        const isGrowing = growing && at === later.length - 1;
        const height = `${guessLines(Math.min(countLines(source), PIECE.lines), source.length)}lh`;
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: parts are only added at the end
          <WhenNear key={at} startsNear={isGrowing} height={height} text={source}>
            <Blocks {...{ blocks, definitions }} growing={isGrowing} />
          </WhenNear>
        );
      })}
    </div>
  );
}

export function Blocks({ blocks, definitions, growing }: { blocks: string[]; definitions: string; growing: boolean }) {
  return (
    <div className="markdown">
      {blocks.map((source, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: blocks are only added at the end
        <Block key={index} {...{ source, definitions }} growing={growing && index === blocks.length - 1} />
      ))}
    </div>
  );
}

const Block = memo(function Block(props: { source: string; definitions: string; growing: boolean }) {
  const { source, definitions, growing } = props;
  const close = useModule(loadCloseMarkup, growing).value?.closeMarkup;
  if (source.length > MAX_BLOCK_CHARS) return <Oversize source={source} growing={growing} />;
  try {
    return renderTokens(parseMarkdown(growing && close ? close(source) : source, definitions), growing);
  } catch {
    return <PlainText text={source} />;
  }
});

function Oversize({ source, growing }: { source: string; growing: boolean }) {
  const [opening, fence = '', language = ''] = /^\s*(`{3,}|~{3,}) *(\S*).*\n/.exec(source) ?? [];
  if (!opening) return <PlainText text={source} />;
  const body = source.slice(opening.length).trimEnd();
  const code = body.endsWith(fence) ? body.slice(0, body.lastIndexOf('\n')) : body;
  return <CodeBlock {...{ code, language, growing }} />;
}

export function PlainText({ text }: { text: string }) {
  return (
    <div className="plain-text">
      <Clipped text={text} />
    </div>
  );
}
