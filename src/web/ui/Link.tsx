import { Fragment, type MouseEvent, memo, type ReactNode, use } from 'react';
import { localAddressOf } from '../../protocol/preview.ts';
import { ThreadContext } from '../thread/context.ts';
import { splitAtUrls } from './urls.ts';

export const isAddress = (href: string) => /^(https?:\/\/|mailto:)/i.test(href);

/** Links to a web or mail address. Any other target, such as a file path, is shown as text with a tooltip. */
export function Link({ href, children }: { href: string; children: ReactNode }) {
  if (!isAddress(href)) return <span title={href}>{children}</span>;
  // In a thread, `localhost` means the thread's machine, which this device may reach only through the preview.
  const thread = localAddressOf(href) && use(ThreadContext);
  function openPreview(event: MouseEvent): void {
    event.preventDefault();
    thread?.pane.set({ kind: 'preview', url: href });
  }
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer" onClick={thread && openPreview}>
      {children}
    </a>
  );
}

/** Shows plain text and turns the URLs in it into links. `rest` renders the text between them. */
export const Linked = memo(function Linked({ text, rest }: { text: string; rest?(text: string): ReactNode }) {
  return splitAtUrls(text).map((part, index) =>
    index % 2 ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts have no identity but their place
      <Link key={index} href={part}>
        {part}
      </Link>
    ) : (
      // biome-ignore lint/suspicious/noArrayIndexKey: as above
      <Fragment key={index}>{rest ? rest(part) : part}</Fragment>
    ),
  );
});
