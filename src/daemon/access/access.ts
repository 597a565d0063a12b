import { createHash, createHmac, randomBytes, randomUUID, timingSafeEqual } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Device } from '../../protocol/remote.ts';
import type { Database } from '../../store/database.ts';
import { runToken } from '../../system/run-token.ts';
import type { Caller } from '../core/feature.ts';

export const CODE_LIFETIME_MS = 5 * 60_000;
const LAST_SEEN_PRECISION_MS = 60_000;

type Grant = Pick<Device, 'paired' | 'loopbackOnly'> & { name?: string };

/** Decides who may make calls: whoever has the token file, and each device that exchanged a one-time code for a token. */
export class Access {
  readonly runId = randomUUID();
  readonly #db: Database;
  readonly #ownerHashes: Buffer[];
  /** By the hash of the code. */
  readonly #codes = new Map<string, Grant & { expiresAt: number }>();
  readonly #connections = new Set<{ deviceId: string; close(): void }>();

  constructor(db: Database, tokenFile: string) {
    this.#db = db;
    const token = (existsSync(tokenFile) && readFileSync(tokenFile, 'utf8').trim()) || createToken(tokenFile);
    chmodSync(tokenFile, 0o600);
    this.#ownerHashes = [token, runToken(token, this.runId)].map(hash);
  }

  /** Only hashes are compared, so the time taken tells nothing about a token. */
  callerWith(token: string | undefined): Caller | undefined {
    if (!token) return undefined;
    if (this.#ownerHashes.some((own) => timingSafeEqual(hash(token), own))) return {};
    const [device] = this.#devices('WHERE hash = ?', keyOf(token));
    if (device && Date.now() - device.lastSeenAt > LAST_SEEN_PRECISION_MS) {
      try {
        this.#save(token, { ...device, lastSeenAt: Date.now() });
      } catch {
        // A full disk must not lock anyone out.
      }
    }
    return device;
  }

  createCode(grant: Grant): { code: string; expiresAt: number } {
    for (const [key, { expiresAt }] of this.#codes) if (expiresAt < Date.now()) this.#codes.delete(key);
    const code = secret();
    const expiresAt = Date.now() + CODE_LIFETIME_MS;
    this.#codes.set(keyOf(code), { ...grant, expiresAt });
    return { code, expiresAt };
  }

  redeem(code: string, ownName = 'Unnamed'): string {
    const now = Date.now();
    const grant = this.#codes.get(keyOf(code));
    if (!grant || grant.expiresAt < now) {
      throw new AfterturnError(
        'unauthorized',
        'This link was used already, or has expired. Run `afterturn open` or `afterturn pair` for a new one.',
      );
    }
    const token = secret();
    const { name = ownName, paired, loopbackOnly } = grant;
    this.#save(token, { id: randomUUID(), name, paired, loopbackOnly, createdAt: now, lastSeenAt: now });
    this.#codes.delete(keyOf(code));
    return token;
  }

  /** Newest first. */
  devices(): Device[] {
    return this.#devices('ORDER BY rowid DESC');
  }

  device(id: string): Device | undefined {
    return this.#devices('WHERE id = ?', id)[0];
  }

  /** The key comes from the token file, so a signature outlasts a restart and cannot be made from the database. */
  sign(text: string): string {
    return createHmac('sha256', this.#ownerHashes[0] as Buffer)
      .update(text)
      .digest('base64url');
  }

  revoke(id: string): void {
    if (!this.device(id))
      throw new AfterturnError('not_found', `There is no device ${id}. See \`afterturn device ls\`.`);
    this.#db.transaction(true, () => this.#db.run('DELETE FROM devices WHERE id = ?', id));
    // The revoked device may have created one of the unused codes.
    this.#codes.clear();
    for (const { deviceId, close } of this.#connections) if (deviceId === id) close();
  }

  /** Calls `close` if the caller is revoked. Returns a function that cancels. */
  onRevoked({ id }: Caller, close: () => void): () => void {
    const connection = { deviceId: id ?? '', close };
    this.#connections.add(connection);
    return () => this.#connections.delete(connection);
  }

  #save(token: string, device: Device): void {
    const sql = 'INSERT INTO devices VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET json = excluded.json';
    this.#db.run(sql, device.id, keyOf(token), JSON.stringify(device));
  }

  #devices(clause: string, ...values: string[]): Device[] {
    const rows = this.#db.all<{ json: string }>(`SELECT json FROM devices ${clause}`, ...values);
    return rows.map((row) => JSON.parse(row.json));
  }
}

function createToken(file: string): string {
  const token = secret();
  writeFileSync(file, `${token}\n`, { mode: 0o600 });
  return token;
}

function secret(): string {
  return randomBytes(32).toString('base64url');
}

function hash(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

function keyOf(text: string): string {
  return hash(text).toString('hex');
}
