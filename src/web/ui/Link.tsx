import { memo, type ReactNode } from 'react';
import { splitAtUrls } from './urls.ts';

/** Links to a web or mail address. Any other target, such as a file path, is shown as text with a tooltip. */
export function Link({ href, children }: { href: string; children: ReactNode }) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

/** Shows plain text and turns the URLs in it into links. */
export const Linked = memo(function Linked({ text }: { text: string }) {
  return splitAtUrls(text).map((part, index) =>
    index % 2 ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts have no identity but their place
      <Link key={index} href={part}>
        {part}
      </Link>
    ) : (
      part
    ),
  );
});
