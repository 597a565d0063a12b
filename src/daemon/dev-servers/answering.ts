// Finds the address at which a dev server answers.
import http from 'node:http';
import https from 'node:https';

/** Some servers compile the page before they answer the first request. */
const ANSWER_TIMEOUT_MS = 60_000;

/** Any status counts as an answer. `host` is the loopback address that the server listens on, if it is known. */
export async function urlOf(port: number, host = 'localhost'): Promise<string | undefined> {
  for (const [scheme, { get }] of [
    ['http', http],
    ['https', https],
  ] as const) {
    const failure = await new Promise<NodeJS.ErrnoException | undefined>((resolve) => {
      const signal = AbortSignal.timeout(ANSWER_TIMEOUT_MS);
      // Nothing is read from the answer, so a certificate that the server made for itself will do.
      const options = {
        host,
        port,
        signal,
        agent: false,
        rejectUnauthorized: false,
        headers: { host: `localhost:${port}` },
      };
      get(options, (response) => {
        resolve(undefined);
        response.on('error', () => {}).destroy();
      }).on('error', resolve);
    });
    if (!failure) return `${scheme}://localhost:${port}`;
    if (failure.code === 'ECONNREFUSED' || failure.code === 'ABORT_ERR') break;
  }
  return undefined;
}
