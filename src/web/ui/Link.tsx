import { memo, type ReactNode } from 'react';
import { splitAtUrls } from './urls.ts';

/** Anything but a web or mail address, such as a file's path, is text with the address as its tooltip. */
export function Link({ href, children }: { href: string; children: ReactNode }) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

/** Plain text whose web addresses can be followed. */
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
