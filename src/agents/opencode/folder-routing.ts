// OpenCode 1.19 percent-decodes a request's folder once, whatever its source. Only the header is sent encoded, so only
// the header can name a folder such as `My%20App`. The query and a session's stored folder lead to `My App`.

const HEADER = 'x-opencode-directory';

/** Returns a `fetch` that makes OpenCode route each request by the header alone. */
export function fetchByHeader(folder: string): typeof fetch {
  return async (input, init) => {
    const request = new Request(input, init);
    const url = new URL(request.url);
    url.searchParams.delete('directory');
    // The handler decodes the session id but the router does not, so this hides the session's folder from the router.
    url.pathname = url.pathname.replace(/^\/session\/ses_/, '/session/ses%5F');
    const { method, headers, signal } = request;
    headers.set(HEADER, encodeURIComponent(folder));
    return fetch(url, { method, headers, signal, body: request.body && (await request.arrayBuffer()) });
  };
}
