// Markdown tokens become React elements. No string is ever parsed as markup, so HTML from an agent stays text.

import { Check } from 'lucide-react';
import type { Token, Tokens } from 'marked';
import { createElement, Fragment, type ReactNode } from 'react';
import type { AlertKind, MarkdownToken } from '../../protocol/markdown/syntax.ts';
import { CodeBlock, Scrollable } from '../code/CodeBlock.tsx';
import { PathLink, withPaths } from '../files/paths.tsx';
import { t } from '../language/text.ts';
import { BoundedCache } from '../ui/cache.ts';
import { isAddress, Link } from '../ui/Link.tsx';
import { Diagram } from './Diagram.tsx';
import { Formula } from './Formula.tsx';
import { Picture } from './Picture.tsx';

const ALERT_NAMES: Record<AlertKind, string> = {
  note: t('Note'),
  tip: t('Tip'),
  important: t('Important'),
  warning: t('Warning'),
  caution: t('Caution'),
};
const ALERT_TONES: Record<AlertKind, string> = {
  note: 'running',
  tip: 'good',
  important: 'agent',
  warning: 'waiting',
  caution: 'bad',
};

/** The children are passed as separate arguments, so React identifies them by position and needs no keys. */
function inOrder(tag: string | typeof Fragment, children: ReactNode[]): ReactNode {
  return createElement(tag, null, ...children);
}

export function renderTokens(tokens: Token[] = [], growing = false, inLink = false): ReactNode {
  const shown = tokens.filter(({ type }) => type !== 'space' && type !== 'def');
  return inOrder(
    Fragment,
    shown.map((token, index) => render(token as MarkdownToken, growing && index === shown.length - 1, inLink)),
  );
}

function render(token: MarkdownToken, growing: boolean, inLink: boolean): ReactNode {
  const linked = (text: string, isCode?: boolean) => (inLink ? text : withPaths(text, isCode));
  switch (token.type) {
    case 'text':
      return token.tokens ? renderTokens(token.tokens, false, inLink) : linked(decoded(token.text));
    case 'escape':
      return token.text;
    case 'paragraph':
      return <p>{renderTokens(token.tokens)}</p>;
    case 'heading':
      // The page's own title uses `h1`, so Markdown headings start at `h2`.
      return createElement(`h${Math.min(6, token.depth + 1)}`, null, renderTokens(token.tokens));
    case 'strong':
    case 'em':
    case 'del':
    case 'blockquote':
      return createElement(token.type, null, renderTokens(token.tokens, growing, inLink));
    case 'br':
    case 'hr':
      return createElement(token.type);
    case 'codespan':
      return <code>{linked(token.text, true)}</code>;
    case 'code': {
      const [language = ''] = (token.lang ?? '').split(/\s/, 1);
      if (language === 'mermaid' && !growing) return <Diagram source={token.text} />;
      if (language === 'math' && !growing) return <Formula text={token.text} source={token.text} isDisplay />;
      return <CodeBlock code={token.text} {...{ language, growing }} />;
    }
    case 'math':
      return <Formula text={token.text} source={token.raw.trim()} isDisplay={token.isDisplay} />;
    case 'alert':
      return (
        <div className={`alert tone-${ALERT_TONES[token.kind]}`} role="note">
          <strong>{ALERT_NAMES[token.kind]}</strong>
          {renderTokens(token.tokens, growing)}
        </div>
      );
    case 'footnote_mark':
      return <sup title={token.note}>{token.label}</sup>;
    case 'footnote':
      return (
        <p className="footnote">
          <sup>{token.label}</sup> {renderTokens(token.tokens)}
        </p>
      );
    case 'list':
      return createElement(
        token.ordered ? 'ol' : 'ul',
        { start: token.ordered ? token.start : undefined },
        renderTokens(token.items, growing),
      );
    case 'list_item':
      return (
        <li className={token.task ? 'checklist' : undefined} value={numberOf(token)}>
          {renderTokens(token.tokens, growing)}
        </li>
      );
    case 'checkbox':
      return (
        <span className="checkbox" role="img" aria-label={token.checked ? t('Done') : t('Not done')}>
          {token.checked && <Check />}
        </span>
      );
    case 'table':
      return <Table table={token} />;
    case 'link': {
      const href = decoded(token.href);
      const Tag = isAddress(href) ? Link : PathLink;
      return <Tag href={href}>{renderTokens(token.tokens, false, true)}</Tag>;
    }
    case 'image':
      return <Picture href={decoded(token.href)} alt={decoded(token.text)} />;
    case 'html':
      if (/^<br\s*\/?>$/i.test(token.text)) return <br />;
      return token.block ? <p className="plain-text">{token.text.trimEnd()}</p> : token.text;
    case 'space':
    case 'def':
      return null;
  }
}

/** Returns a list item's number as written, since a reply can skip numbers. Items numbered 1 count automatically. */
function numberOf({ raw }: Tokens.ListItem): number | undefined {
  const number = Number.parseInt(raw, 10);
  return number > 1 ? number : undefined;
}

/** Decoding an entity creates a whole document. The cache keeps a table from doing that for every cell. */
const entities = new BoundedCache<string>(200);

/** Decodes HTML entities. The parser only ever gets a single entity, which cannot contain a tag. */
function decoded(text: string): string {
  return text.replace(/&#?\w{1,31};/g, (entity) => {
    const parse = () => new DOMParser().parseFromString(`<body>${entity}`, 'text/html').body.textContent;
    const character = entities.get(entity) ?? parse();
    entities.set(entity, character);
    return character;
  });
}

function Table({ table }: { table: Tokens.Table }) {
  const row = (tag: 'th' | 'td', cells: Tokens.TableCell[]) =>
    inOrder(
      'tr',
      cells.map(({ align, tokens }) => createElement(tag, { style: { textAlign: align } }, renderTokens(tokens))),
    );
  return (
    <Scrollable className="table-frame">
      <table>
        <thead>{row('th', table.header)}</thead>
        {inOrder(
          'tbody',
          table.rows.map((cells) => row('td', cells)),
        )}
      </table>
    </Scrollable>
  );
}
