// What a feature gets from the daemon, and what it gives back. Each feature's folder has a `feature.ts`.
import type { Server } from 'node:http';
import type { LiveConfig } from '../../config/live.ts';
import type { Config } from '../../config/load.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { Device } from '../../protocol/remote.ts';
import type { CallName, PathParams } from '../../protocol/routes.ts';
import type { Store } from '../../store/store.ts';
import type { Clock } from '../../system/clock.ts';
import type { Log } from '../../system/log.ts';
import type { DataPaths } from '../../system/paths.ts';
import type { CleanupHandlers, Cleanups } from './cleanups.ts';
import type { Engine } from './engine.ts';
import type { Feed } from './feed.ts';
import type { Gate } from './gate.ts';
import type { Entry } from './ledger.ts';
import type { Reader } from './reader.ts';

export type { Entry };

/** The parts that every feature may use. A feature adds each other part that it needs to its own `Parts`. */
export interface Core {
  paths: DataPaths;
  config: LiveConfig;
  log: Log;
  clock: Clock;
  store: Store;
  engine: Engine;
  gate: Gate;
  feed: Feed;
  reader: Reader;
  cleanups: Cleanups;
}

/** The device that makes a call. It has no fields when the caller uses the token file. */
export type Caller = Partial<Device> & {
  /** A recurring schedule makes the call, and no user. */
  automatic?: true;
};

export type Call<Name extends CallName, Answer = Output<Name>> = (
  args: PathParams<Name> & Input<Name>,
  bytes?: Uint8Array,
  caller?: Caller,
) => Answer | Promise<Answer>;
export type Calls = { [Name in CallName]: Call<Name> };

/** The daemon runs each hook for all features, in the order in which `daemon.ts` lists them. */
export interface Feature {
  calls?: Partial<Calls>;
  /**
   * Versions of its calls that include other machines' threads. Clients get these, and other daemons get `calls`.
   * A `Buffer` is sent as JSON that is already encoded.
   */
  callsAcrossMachines?: { [Name in CallName]?: Call<Name, Output<Name> | Buffer> };
  cleanups?: CleanupHandlers;
  /** Finishes what the previous daemon left. No call is served until this settles, so it must be quick. */
  recover?(): unknown;
  /** Runs once the daemon serves calls. */
  start?(): void;
  /** Runs after every change to a thread, streamed text included, so it must return at once when it has no work. */
  observe?(entry: Entry): void;
  /** Runs when the config has changed. A feature that reads `config.current` at each use does not need it. */
  reconfigure?(before: Config): void;
  /** Runs when the daemon has moved to another port, or `remoteAccess` has changed. */
  addressChanged?(): void;
  /** Runs when shutdown begins, before agents are stopped. The feature starts no new work after this. */
  stop?(): unknown;
  /** Runs when no more events come from agents. The store stays open until this and `stop` have settled. */
  close?(): unknown;
}

/** What the HTTP servers in `src/api` do for features. The URLs are known from `start` on. */
export interface Serving {
  /** The URL on loopback. */
  url(): string;
  /** The URL for paired devices, if the config has `remoteAccess`. */
  outerUrl(): string | undefined;
  /** The certificate of `remoteAccess`, unless a proxy provides TLS. */
  outerTls(): { cert: Buffer; key: Buffer; covers(host: string): boolean } | undefined;
  /** The URL that a phone is most likely to reach, for links in notifications. */
  publicUrl(): string;
  /** A new server that accepts only paired devices, under this host name. It does not listen yet. */
  serverForDevices(host: string): Server;
  /** Listens where this config says. A port that cannot be opened leaves the old one in use. */
  movePorts(config: Config): Promise<void>;
  /** Why the last move failed. Each begins with its key of the config. */
  portProblems(): string[];
  openApi: Calls['openApi'];
  shutDown(keepAgents: boolean): void;
}
