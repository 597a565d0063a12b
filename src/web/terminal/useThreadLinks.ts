import { WebLinksAddon } from '@xterm/addon-web-links';
import type { Terminal } from '@xterm/xterm';
import { useEffect } from 'react';
import { localAddressOf } from '../../protocol/preview.ts';
import { fileLinks } from '../files/terminal-links.ts';
import { useOpenThread } from '../thread/context.ts';

/** Makes the addresses and file paths in a thread's terminal into links. */
export function useThreadLinks(terminal?: Terminal): void {
  const thread = useOpenThread();
  useEffect(() => {
    if (!terminal) return;
    const addresses = new WebLinksAddon((_, url) => {
      // `localhost` means the thread's machine, which this device may reach only through the preview.
      if (localAddressOf(url) && new URL(url).origin !== location.origin) thread.pane.set({ kind: 'preview', url });
      else window.open(url, '_blank', 'noopener,noreferrer');
    });
    terminal.loadAddon(addresses);
    const files = terminal.registerLinkProvider(fileLinks(terminal, thread));
    return () => {
      addresses.dispose();
      files.dispose();
    };
  }, [terminal, thread]);
}
