// What the daemon and its clients agree on about previews.

/** On a preview's origin, these paths are Afterturn's own. All others go to the dev server. */
export const PREVIEW_PATHS = {
  signIn: '/.afterturn/sign-in',
  check: '/.afterturn/check',
  /** It is followed by another port of the same thread, and a path on that port. */
  ports: '/.afterturn/ports/',
  script: '/.afterturn/page.js',
} as const;

/** A page of a server on the thread's machine. The path includes the query and the fragment. */
export interface LocalAddress {
  port: number;
  path: string;
}

const LOCAL_HOSTS = ['localhost', '127.0.0.1', '0.0.0.0', '[::1]', '[::]'];

/** Returns nothing unless the URL is plain HTTP and names the machine that it is opened on. */
export function localAddressOf(href: string): LocalAddress | undefined {
  if (!URL.canParse(href)) return undefined;
  const { protocol, hostname, port, pathname, search, hash } = new URL(href);
  if (protocol !== 'http:' || !LOCAL_HOSTS.includes(hostname)) return undefined;
  return { port: Number(port || 80), path: pathname + search + hash };
}
