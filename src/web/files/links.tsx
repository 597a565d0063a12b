// The links from a text to the file pane. A name becomes a link only if the checkout has that file.
import './links.css';
import { type ReactNode, use, useMemo } from 'react';
import { type FilePosition, parsePosition } from '../../protocol/file-position.ts';
import { t } from '../language/text.ts';
import { ThreadContext, useOpenThread, useThread } from '../thread/context.ts';
import { reconnects, useAsync } from '../ui/hooks.ts';
import { useStore } from '../ui/store.ts';
import { DocumentFolders, pathIn } from './document.ts';
import { locate } from './locate.ts';
import { mentionsIn } from './mentions.ts';

const MAX_NAME_CHARS = 1000;
const MAX_NAMED_FILES = 10;

/** Maps each name that is a file to its path. It looks again when the agent starts or ends its work. */
function useLocated(positions: FilePosition[]): Map<string, string | undefined> | undefined {
  const { threadId } = useOpenThread();
  const status = useThread((thread) => thread?.status);
  const names = positions
    .map(({ path }) => path)
    .filter((name) => name && name.length <= MAX_NAME_CHARS && !name.includes('\0'));
  const located = async (name: string) => [name, await locate(threadId, name)] as const;
  return useAsync(
    () => (names.length ? Promise.all(names.map(located)).then((pairs) => new Map(pairs)) : undefined),
    [names.join('\0'), status, useStore(reconnects)],
  ).value;
}

function FileLink({ position, path, children }: { position: FilePosition; path: string; children: ReactNode }) {
  const { pane } = useOpenThread();
  const { line, endLine } = position;
  return (
    <a
      className="file-link"
      href={`?${new URLSearchParams({ file: path, ...(line && { line: String(line) }) })}`}
      title={t('Open {path}', { path })}
      onClick={(event) => {
        if (event.ctrlKey || event.metaKey) return;
        event.preventDefault();
        pane.set({ kind: 'files', path, line, endLine });
      }}
    >
      {children}
    </a>
  );
}

export function Paths(props: { text: string; isCode?: boolean }) {
  return use(ThreadContext) ? <LinkedPaths {...props} /> : props.text;
}

function LinkedPaths({ text, isCode }: { text: string; isCode?: boolean }) {
  // A piece of code can be one path with spaces in it.
  const whole = isCode && /\s/.test(text) ? [{ ...parsePosition(text), start: 0, end: text.length }] : [];
  const mentions = [...whole, ...useMemo(() => mentionsIn(text), [text])];
  const paths = useLocated(mentions);
  const parts: ReactNode[] = [];
  let done = 0;
  for (const position of mentions) {
    const { start, end } = position;
    const path = paths?.get(position.path);
    if (!path || start < done) continue;
    parts.push(
      text.slice(done, start),
      <FileLink key={start} {...{ position, path }}>
        {text.slice(start, end)}
      </FileLink>,
    );
    done = end;
  }
  return [...parts, text.slice(done)];
}

export function PathLink(props: { href: string; children: ReactNode }) {
  return use(ThreadContext) ? <LinkedTarget {...props} /> : <span title={props.href}>{props.children}</span>;
}

function LinkedTarget({ href, children }: { href: string; children: ReactNode }) {
  // A heading's anchor is dropped, and a line's is kept.
  const position = parsePosition(pathIn(href.replace(/#(?!L\d).*/, ''), use(DocumentFolders)) ?? '');
  const path = useLocated([position])?.get(position.path);
  return path ? <FileLink {...{ position, path }}>{children}</FileLink> : <span title={href}>{children}</span>;
}

export function NamedFiles({ text }: { text: string }) {
  const mentions = useMemo(() => mentionsIn(text), [text]);
  const paths = useLocated(mentions);
  const named = new Map(mentions.map((position) => [paths?.get(position.path) ?? '', position]));
  named.delete('');
  if (!named.size) return null;
  return (
    <p className="named-files mono">
      {[...named].slice(0, MAX_NAMED_FILES).map(([path, position]) => (
        <FileLink key={path} {...{ position, path }}>
          {path}
        </FileLink>
      ))}
    </p>
  );
}
