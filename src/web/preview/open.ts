// Signs this browser in to a preview's origin. The app's own token never goes there.

import { type LocalAddress, PREVIEW_PATHS } from '../../protocol/preview.ts';
import { client } from '../connection/daemon.ts';
import { QUIETLY } from '../connection/page-client.ts';
import { t } from '../language/text.ts';

const ANSWER_TIMEOUT_MS = 15_000;
const isOnLoopback = location.protocol === 'http:';

function createLink(threadId: string, { port, path }: LocalAddress) {
  return client.call('openPreview', { threadId, port, path, from: location.origin }, undefined, QUIETLY);
}

/** Resolves with the preview's origin. It signs in by a fetch, which no service worker of the page can see. */
export async function signInToPreview(threadId: string, port: number): Promise<string> {
  const { origin, url } = await createLink(threadId, { port, path: '/' });
  const options = { credentials: 'include', signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS) } as const;
  await fetch(url, { ...options, method: 'POST' }).catch(() => {
    throw new Error(
      t('This browser cannot reach the preview at `{origin}`. {advice}', {
        origin,
        advice: adviceFor(new URL(origin)),
      }),
    );
  });
  await fetch(origin + PREVIEW_PATHS.check, options).catch(() => {
    throw new Error(
      t("This browser did not keep the preview's cookie. Allow cookies for `{origin}`, and reload.", { origin }),
    );
  });
  return origin;
}

function adviceFor({ hostname, port }: URL): string {
  if (isOnLoopback) return t('Use a browser that finds names under `localhost`, such as Chrome or Firefox.');
  if (hostname === location.hostname)
    return t('Let this device reach port {port} of that machine, and reload.', { port });
  return t('Point `*.{hostname}` at the same place as `{hostname}`, in DNS and in your proxy.', {
    hostname: location.hostname,
  });
}

export async function openInNewTab(threadId: string, origin: string, address: LocalAddress): Promise<void> {
  // On loopback, the frame's cookie is kept apart from a tab's, so the tab needs a sign-in of its own.
  const href = isOnLoopback ? (await createLink(threadId, address)).url : origin + address.path;
  // The referrer shows the daemon that the app, and not another page, opened the tab.
  Object.assign(document.createElement('a'), {
    href,
    target: '_blank',
    rel: 'noopener',
    referrerPolicy: 'origin',
  }).click();
}
