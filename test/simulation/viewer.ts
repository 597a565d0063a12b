import { Client } from '../../src/client/client.ts';
import { ListFollower } from '../../src/client/list-follower.ts';
import { ThreadFollower } from '../../src/client/thread-follower.ts';
import { Socket } from './socket.ts';
import type { World } from './world.ts';

const STATUS = { status: 200, body: new TextEncoder().encode('{}') };

/** A production follower of one thread, or of the list, on a connection that can stall and break. */
export class Viewer {
  readonly threadId?: string;
  readonly follower;
  socket: Socket;

  constructor(world: World, threadId?: string) {
    const { choose } = world;
    const charBytes = choose.value('bytes per char', [1, 1000, 100_000]);
    const connect = (url, _, on) => {
      const query = [...new URLSearchParams(url.split('?')[1])];
      const socket = new Socket(world);
      socket.toClient.reader = on;
      this.socket = socket;
      const parsed = query.map(([key, value]) => [key, key === 'thread' ? value : Number(value)]);
      world.daemon.serve(socket, Object.fromEntries(parsed), charBytes);
      return { send: (text) => socket.toServer.write(text), close: () => socket.close() };
    };
    // A follower's calls wait for a daemon, which spares a long outage its hundreds of retries.
    const request = () => world.daemonIsBack.then(() => STATUS);
    const client = new Client({ url: 'http://daemon', token: '', transport: { connect, request } });
    const pageSize = {
      turns: choose.value('turns per page', [undefined, 1, 2]),
      items: choose.value('items per page', [undefined, 1, 2]),
    };
    if (charBytes === 1000) pageSize.bytes = 1500;
    this.threadId = threadId;
    this.follower = threadId ? new ThreadFollower(client, threadId, pageSize) : new ListFollower(client);
  }

  /** Nothing is on its way to it, so it has no excuse for differing from a fresh load. */
  get isCurrent(): boolean {
    const { connectivity, deleted } = this.follower.getState();
    return deleted || (connectivity === 'live' && this.socket.isQuiet);
  }

  /** Asks for each page that it lacks and that `wants`. Says whether there was any. */
  browse(wants = () => true): boolean {
    const { follower } = this;
    const { thread, deleted } = follower.getState();
    if (!thread || deleted) return false;
    const loads = [];
    if (thread.hasEarlierTurns) loads.push(() => follower.loadEarlierTurns());
    for (const { id, hasEarlierItems } of thread.turns) {
      if (hasEarlierItems) loads.push(() => follower.loadEarlierItems({ turnId: id }));
    }
    for (const { id, kind } of thread.tasks) {
      const transcript = thread.transcripts[id];
      if (kind === 'subagent' && !transcript) loads.push(() => follower.loadTranscript(id));
      if (transcript?.hasEarlierItems) loads.push(() => follower.loadEarlierItems({ taskId: id }));
    }
    for (const load of loads) if (wants()) load();
    return loads.length > 0;
  }
}
