import type { Catalog } from '../protocol/agents.ts';
import type { NumberedCommand } from '../protocol/link.ts';
import type { CommandName } from '../protocol/project-commands.ts';
import { storableCommand } from '../protocol/secrets.ts';
import type { Database } from './database.ts';
import { HeadStore } from './head-store.ts';
import { Leftovers } from './leftovers.ts';
import { NotificationStore } from './notification-store.ts';
import { RecordStore } from './record-store.ts';
import { ScheduleStore } from './schedule-store.ts';
import { UsageStore } from './usage-store.ts';

export interface RunnerAddress {
  instance: string;
  pid: number;
  socket: string;
}

/** The last event from a runner and the last command to it. It is committed with the changes that they cause. */
export interface LinkCursor {
  runner?: RunnerAddress;
  seq: number;
  lastCommand: number;
}

/** One thing in a folder that the user has trusted. Its text is kept to show what a later version changes. */
export interface Grant {
  digest: string;
  /** The file's path, in a form that is the same in every worktree. */
  name: string;
  what: string;
  text: string;
}

/** Small values by key. A folder in a key is a real path, which cannot hold a NUL. */
interface Meta {
  cursor: LinkCursor;
  port: number;
  /** For each warning about an account, the time until which it is not repeated. */
  warned: Record<string, number>;
  /** Where Tailscale serves paired devices, while that is turned on. */
  tailscale: { url: string };
  /** The ports that have been previewed, so that each keeps its origin. */
  previews: { targets: { threadId: string; port: number; ownPort?: number }[]; portsUsed: number };
  pushKeys: { publicKey: string; privateKey: string };
  /** `true` is from format 1, and is replaced when the daemon starts. */
  [trust: `trusted:${string}`]: Grant[] | true;
  /** For a folder's trust key, the digests of the permission differences that the user has accepted for delegation. */
  [consent: `consent:${string}`]: string[];
  /** The folder that a worktree's folder was made from. */
  [worktree: `worktree:${string}`]: string;
  /** For each worktree outside the data folder, by its root, the data folder that created it. */
  worktreeOwners: Record<string, string>;
  /** The approved texts of a project's command, by the repository's git folder. Formats 1 and 2 kept only one. */
  [approved: `${CommandName}:${string}`]: string[] | string;
  /** The scripts that the setup command runs, as they were when it was approved. */
  [scripts: `${CommandName}-scripts:${string}`]: Grant[];
  /** The owner marks of the commands that are running. */
  commands: string[];
  /** The threads in the merge queue, in order. */
  merges: string[];
  /** The $PORT of each checkout, by its root. */
  ports: Record<string, number>;
  /** The threads that listen on a port, or whose dev server is up. */
  serving: string[];
  /** The digests of the package scripts that the user has let the run command run, by the repository's git folder. */
  [scripts: `run-package:${string}`]: string[];
  /** The threads whose setup command is running. */
  setups: string[];
  [catalog: `catalog:${string}`]: { catalog: Catalog; at: number };
}

export class Store {
  readonly db: Database;
  readonly heads: HeadStore;
  readonly records: RecordStore;
  readonly leftovers: Leftovers;
  readonly notifications: NotificationStore;
  readonly schedules: ScheduleStore;
  readonly usage: UsageStore;

  constructor(db: Database) {
    this.db = db;
    this.heads = new HeadStore(db);
    this.records = new RecordStore(db);
    this.leftovers = new Leftovers(db);
    this.notifications = new NotificationStore(db);
    this.schedules = new ScheduleStore(db);
    this.usage = new UsageStore(db);
  }

  getMeta<Key extends keyof Meta>(key: Key): Meta[Key] | undefined {
    const row = this.db.get<{ json: string }>('SELECT json FROM meta WHERE key = ?', key);
    return row && JSON.parse(row.json);
  }

  /** Writes nothing when the value is the same. */
  setMeta<Key extends keyof Meta>(key: Key, value: Meta[Key] | undefined): void {
    const upsert =
      'INSERT INTO meta VALUES (?, ?) ON CONFLICT DO UPDATE SET json = excluded.json WHERE json != excluded.json';
    if (value === undefined) this.db.run('DELETE FROM meta WHERE key = ?', key);
    else this.db.run(upsert, key, JSON.stringify(value));
  }

  addCommand(numbered: NumberedCommand): void {
    const json = JSON.stringify({ ...numbered, command: storableCommand(numbered.command) });
    this.db.run('INSERT INTO commands VALUES (?, ?)', numbered.id, json);
  }

  commandsAfter(id: number): NumberedCommand[] {
    const rows = this.db.all<{ json: string }>('SELECT json FROM commands WHERE id > ? ORDER BY id', id);
    return rows.map((row) => JSON.parse(row.json));
  }

  dropCommandsOf(threadId: string): void {
    this.db.run("DELETE FROM commands WHERE json ->> 'threadId' = ?", threadId);
  }

  dropCommandsUpTo(id: number): void {
    this.db.run('DELETE FROM commands WHERE id <= ?', id);
  }
}
