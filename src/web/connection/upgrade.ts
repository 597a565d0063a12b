// A tab can stay open for weeks, and would go on running the app that it loaded.
import { lastingToast } from '../ui/Toasts.tsx';
import { onConnected } from './daemon.ts';

/** Its name has a hash of the whole build. */
const entryOf = (page: Document) => page.querySelector('script[type=module]')?.getAttribute('src');

async function offerReload(): Promise<void> {
  const html = await (await fetch('/')).text();
  const served = entryOf(new DOMParser().parseFromString(html, 'text/html'));
  if (served && served !== entryOf(document))
    lastingToast('Afterturn was updated.', { label: 'Reload', run: () => location.reload() });
}

/** An upgraded daemon has restarted, so only a connection after the first needs a look. */
export function watchForUpgrades(): void {
  let connections = 0;
  // A failure means that the connection dropped again, and the next one looks anew.
  onConnected(() => connections++ && offerReload().catch(() => {}));
}
