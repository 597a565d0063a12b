// Offers a reload after an upgrade. A tab can stay open for weeks, and would otherwise keep running the old app.
import { t } from '../language/text.ts';
import { lastingToast } from '../ui/Toasts.tsx';
import { onConnected } from './daemon.ts';

/** Returns the URL of the entry script, whose name contains a hash of the whole build. */
const entryOf = (page: Document) => page.querySelector('script[type=module]')?.getAttribute('src');

async function offerReload(): Promise<void> {
  const html = await (await fetch('/')).text();
  const served = entryOf(new DOMParser().parseFromString(html, 'text/html'));
  if (served && served !== entryOf(document))
    lastingToast(t('Afterturn was updated.'), { label: t('Reload'), run: () => location.reload() });
}

/** An upgrade restarts the daemon, so the page checks for one at every connection except the first. */
export function watchForUpgrades(): void {
  let connections = 0;
  // A failure means that the connection dropped again. The check is repeated when it is back.
  onConnected(() => connections++ && offerReload().catch(() => {}));
}
