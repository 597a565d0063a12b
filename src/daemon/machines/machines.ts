// The other machines whose threads this daemon shows.

import { AfterturnError } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { ListFrame } from '../../protocol/live.ts';
import type { Notification } from '../../protocol/notifications.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import type { Machine, MachineAccess } from '../../protocol/remote.ts';
import { MachineStore } from '../../store/machine-store.ts';
import type { Greeting } from '../../system/bridge-stream.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import type { Core } from '../core/feature.ts';
import { type Follower, tell } from '../core/feed.ts';
import { mergedPage } from './merge.ts';
import { passOn } from './notices.ts';
import { Peer } from './peer.ts';

/** How long a call for an unknown thread waits for the other machines' latest changes. */
const MIRROR_TIMEOUT_MS = 1000;

type Parts = Pick<Core, 'store' | 'reader' | 'log'> & { startedAt: number; notified(notification: Notification): void };

export class Machines {
  readonly #parts: Parts;
  readonly #store: MachineStore;
  readonly #peers = new Map<string, Peer>();
  /** Machines that are being added. They are hidden until their first connection succeeds. */
  readonly #unconfirmed = new Set<Peer>();
  readonly #followers = new Set<Follower<ListFrame>>();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#store = new MachineStore(parts.store.db);
    for (const { name, reach } of this.#store.all()) this.#peers.set(name, this.#peer(name, reach));
  }

  start(): void {
    for (const peer of this.#peers.values()) void peer.connect();
  }

  close(): void {
    for (const peer of this.#peers.values()) peer.close();
  }

  all(): Machine[] {
    const kept = [...this.#peers.values()].filter((peer) => !this.#unconfirmed.has(peer));
    return kept.map(({ info }) => info).sort((a, b) => a.name.localeCompare(b.name));
  }

  get(name: string): Peer {
    const peer = this.#peers.get(name);
    if (peer) return peer;
    throw new AfterturnError('not_found', `There is no machine "${name}". See \`afterturn machine ls\`.`);
  }

  /** The machine is kept only if it answers. */
  async add(name: string, reach: MachineAccess): Promise<Machine> {
    const refuse = (why: string) => new AfterturnError('invalid_input', why);
    if (!reach.ssh === !reach.command) throw refuse('Give either an SSH destination or a command that reaches it.');
    if (this.#peers.has(name)) throw refuse(`There is a machine "${name}" already. Remove it, or choose another name.`);
    if (this.#peers.size >= LIMITS.machines) throw refuse(`There are ${LIMITS.machines} machines already. Remove one.`);
    const peer = this.#peer(name, reach);
    this.#store.add(name, reach);
    this.#peers.set(name, peer);
    this.#unconfirmed.add(peer);
    await peer.connect();
    this.#unconfirmed.delete(peer);
    const { info } = peer;
    if (info.state === 'connected') {
      this.#tellAll();
      return info;
    }
    if (this.#peers.get(name) === peer) this.remove(name);
    throw new AfterturnError('machine_unavailable', `The machine ${name} was not added. ${info.problem}`);
  }

  remove(name: string): void {
    const peer = this.get(name);
    this.#store.remove(name);
    peer.close();
    this.#peers.delete(name);
    this.#tellAll();
  }

  /** Returns the other machine that has this thread, if there is one. */
  async holderOf(threadId: string): Promise<Peer | undefined> {
    const holder = () => this.#peers.get(this.#store.machineOf(threadId) ?? '');
    if (!this.#peers.size || this.#parts.store.heads.get(threadId)) return undefined;
    if (holder()) return holder();
    // A client can ask for a new thread on another machine before its summary has reached this one.
    const mirrored = [...this.#peers.values()].map((peer) => peer.upToDate());
    const found = Promise.any(mirrored.map((each) => each.then(() => holder() ?? Promise.reject())));
    await settlesWithin(systemClock, MIRROR_TIMEOUT_MS, found);
    return holder();
  }

  /** The last known summary of another machine's thread. */
  mirrored(threadId: string): ThreadSummary | undefined {
    return this.#store.thread(this.#store.machineOf(threadId) ?? '', threadId);
  }

  list(query: Input<'listThreads'>): Output<'listThreads'> {
    const own = this.#parts.reader.list(query);
    if (!this.#peers.size) return own;
    const page = mergedPage(own, this.#store, query);
    for (const thread of page.threads)
      if (thread.machine && this.#peers.get(thread.machine)?.info.state === 'unreachable') thread.unreachable = true;
    return page;
  }

  firstPage(): ListFrame {
    return { type: 'threads', ...this.list({}), machines: this.all() };
  }

  /** Sends changes to the other machines' threads, and a new first page whenever a machine's state changes. */
  follow(follower: Follower<ListFrame>): () => void {
    this.#followers.add(follower);
    return () => this.#followers.delete(follower);
  }

  #tellAll(): void {
    if (this.#followers.size) tell(this.#followers, this.firstPage());
  }

  #peer(machine: string, reach: MachineAccess): Peer {
    const store = this.#store;
    const peer: Peer = new Peer(machine, reach, {
      greeted: (greeting) => this.#refuseKnown(greeting),
      put: (threads) => store.put(machine, threads),
      completed: (ids) => store.keepOnly(machine, ids),
      changed: (thread) => {
        store.put(machine, [thread]);
        if (store.machineOf(thread.id) === machine)
          tell(this.#followers, { type: 'summary', summary: { ...thread, machine } });
      },
      deleted: (threadId) => {
        if (store.machineOf(threadId) !== machine) return;
        store.delete(threadId);
        tell(this.#followers, { type: 'deleted', threadId });
      },
      notified: (notifications) => passOn(store, machine, notifications, this.#parts.notified),
      rescheduled: (threadId) => {
        if (store.machineOf(threadId) === machine) tell(this.#followers, { type: 'schedules', threadId });
      },
      reconfigured: () => tell(this.#followers, { type: 'config', machine }),
      stateChanged: () => {
        const { state, problem = '' } = peer.info;
        this.#parts.log(`machine ${machine} is ${state}. ${problem}`.trim());
        this.#tellAll();
      },
    });
    return peer;
  }

  #refuseKnown({ daemon }: Greeting): void {
    const isIt = (other?: { pid: number; startedAt: number }) =>
      other?.pid === daemon.pid && other.startedAt === daemon.startedAt;
    if (isIt({ pid: process.pid, startedAt: this.#parts.startedAt })) throw new Error('It leads back to this daemon.');
    const twin = [...this.#peers.values()].find(({ greeting }) => isIt(greeting?.daemon));
    if (twin) throw new Error(`It is the same daemon as ${twin.name}.`);
  }
}
