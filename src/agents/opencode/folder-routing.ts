// OpenCode 1.19 percent-decodes a request's folder once, wherever that comes from. So only the header, which is sent
// encoded, names a folder such as `My%20App` rightly. The query and a session's stored folder both lead to `My App`.

const HEADER = 'x-opencode-directory';

/** A `fetch` whose requests OpenCode can route by the header alone. */
export function fetchByHeader(folder: string): typeof fetch {
  return async (input, init) => {
    const request = new Request(input, init);
    const url = new URL(request.url);
    url.searchParams.delete('directory');
    // The handler decodes the session's id, but the routing does not, so it finds no stored folder.
    url.pathname = url.pathname.replace(/^\/session\/ses_/, '/session/ses%5F');
    const { method, headers, signal } = request;
    headers.set(HEADER, encodeURIComponent(folder));
    return fetch(url, { method, headers, signal, body: request.body && (await request.arrayBuffer()) });
  };
}
