// Makes repeated calls harmless. A call with an idempotency key runs once, and each repeat gets the first answer.
import { createCipheriv, createDecipheriv, createHash, randomBytes, randomUUID } from 'node:crypto';
import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { type CallName, routeOf } from '../../protocol/routes.ts';
import type { Database } from '../../store/database.ts';
import type { Log } from '../../system/log.ts';
import type { Caller } from '../core/feature.ts';

const KEY_PATTERN = /^[!-~]{1,200}$/;
const CIPHER = 'aes-256-ctr';
const IV_BYTES = 16;
const HOUR_MS = 3_600_000;

interface KeyedCall {
  key: string;
  caller?: Caller;
  name: CallName;
  args: { id?: string };
  bytes?: Uint8Array;
}

/** An entry with neither `done` nor `cancelled` is a call that was still running when the daemon ended. */
interface Entry {
  digest?: string;
  /** The id that was chosen for the thing that the call creates, so that a repeat does not create a second one. */
  id?: string;
  done?: { answer: unknown };
  cancelled?: true;
}

/** Only a call that succeeded is remembered. One that failed can be tried again under its key. */
export class CallLog {
  readonly #db: Database;
  readonly #log: Log;
  readonly #running = new Map<string, { digest: string; answer: Promise<unknown> }>();

  constructor(db: Database, log: Log) {
    this.#db = db;
    this.#log = log;
  }

  once({ key, caller, name, args, bytes }: KeyedCall, work: (args: object) => unknown): unknown {
    const slot = slotOf(key, caller);
    const digest = hash(JSON.stringify([name, args]), bytes ?? '').toString('base64');
    const running = this.#running.get(slot.id);
    const entry = this.#read(slot);
    if (entry?.cancelled) throw new AfterturnError('already_closed', 'This call was cancelled before it arrived.');
    if (((running ?? entry)?.digest ?? digest) !== digest)
      throw new AfterturnError('invalid_input', 'That Idempotency-Key belongs to another call. Use a new one.');
    if (running) return running.answer;
    if (entry?.done) return entry.done.answer;
    if (entry && !entry.id) {
      const advice = 'Check whether it took effect before you do it again.';
      throw new AfterturnError('interrupted', `Afterturn restarted while it was doing this. ${advice}`);
    }
    const { repeatable } = routeOf(name);
    const id = repeatable === 'byId' && !args.id ? (entry?.id ?? randomUUID()) : undefined;
    if (id || !repeatable) this.#ifPossible(() => this.#write(slot, { digest, id }, true));
    const answer = this.#run(slot, digest, () => work(id ? { ...args, id } : args)).finally(() =>
      this.#running.delete(slot.id),
    );
    this.#running.set(slot.id, { digest, answer });
    return answer;
  }

  /** Prevents a call that has not arrived yet from running. If it is running already, this waits for it. */
  async cancel(key: string, caller?: Caller): Promise<{ arrived: boolean }> {
    const slot = slotOf(key, caller);
    while (this.#running.has(slot.id)) await this.#running.get(slot.id)?.answer.catch(() => {});
    const entry = this.#read(slot);
    if (!entry) this.#write(slot, { cancelled: true }, true);
    return { arrived: !!entry && !entry.cancelled };
  }

  async #run(slot: Slot, digest: string, work: () => unknown): Promise<unknown> {
    try {
      const answer = await work();
      this.#ifPossible(() => this.#write(slot, { digest, done: { answer } }, false));
      return answer;
    } catch (error) {
      this.#ifPossible(() => this.#db.run('DELETE FROM calls WHERE id = ?', slot.id));
      throw error;
    }
  }

  /** A full disk must not keep anyone from deleting a thread or stopping an agent. */
  #ifPossible(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.#log('cannot record a call', error);
    }
  }

  #read({ id, secret }: Slot): Entry | undefined {
    const sealed = this.#db.get<{ entry: Uint8Array }>('SELECT entry FROM calls WHERE id = ?', id)?.entry;
    if (!sealed) return undefined;
    const decipher = createDecipheriv(CIPHER, secret, sealed.subarray(0, IV_BYTES));
    return JSON.parse(decipher.update(sealed.subarray(IV_BYTES)).toString());
  }

  #write({ id, secret }: Slot, entry: Entry, synced: boolean): void {
    const iv = randomBytes(IV_BYTES);
    const sealed = Buffer.concat([iv, createCipheriv(CIPHER, secret, iv).update(JSON.stringify(entry))]);
    const now = Date.now();
    this.#db.transaction(synced, () => {
      this.#db.run('REPLACE INTO calls VALUES (?, ?, ?)', id, now, sealed);
      this.#db.run(
        'DELETE FROM calls WHERE at < ? OR rowid <= last_insert_rowid() - ?',
        now - LIMITS.callKeyHours * HOUR_MS,
        LIMITS.callKeys,
      );
    });
  }
}

type Slot = ReturnType<typeof slotOf>;

/** An answer can hold a token or a deleted thread's text. So it is encrypted with the key, which is never stored. */
function slotOf(key: string, caller?: Caller) {
  if (!KEY_PATTERN.test(key))
    throw new AfterturnError('invalid_input', 'An Idempotency-Key has 1 to 200 printable characters. Use a UUID.');
  const secret = hash(`${caller?.id ?? ''} `, key);
  return { id: hash(secret).toString('base64url'), secret };
}

function hash(...parts: (string | Uint8Array)[]): Buffer {
  return parts.reduce((sum, part) => sum.update(part), createHash('sha256')).digest();
}
