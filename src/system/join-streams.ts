import { type Duplex, pipeline } from 'node:stream';

/** The two pipelines together listen for `close` more often than Node expects, but no more as time goes on. */
const MAX_LISTENERS = 20;

/** Passes bytes both ways. The client is closed once it has all that the server sent. */
export function joinStreams(client: Duplex, server: Duplex): void {
  pipeline(client.setMaxListeners(MAX_LISTENERS), server.setMaxListeners(MAX_LISTENERS), () => {});
  pipeline(server, client, () => client.destroy());
}
