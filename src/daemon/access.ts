import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { AfterturnError } from '../protocol/errors.ts';
import type { Store } from '../store/store.ts';

const CODE_LIFE_MS = 5 * 60_000;

/** Who may call: the holder of the token file, and each browser that traded a one-time code for a token of its own. */
export class Access {
  readonly #store: Store;
  readonly #ownerHash: Buffer;
  /** Expiry by the hash of the code. */
  readonly #codes = new Map<string, number>();

  constructor(store: Store, tokenFile: string) {
    this.#store = store;
    const token = (existsSync(tokenFile) && readFileSync(tokenFile, 'utf8').trim()) || createToken(tokenFile);
    chmodSync(tokenFile, 0o600);
    this.#ownerHash = hash(token);
  }

  /** Only hashes are compared, so the time taken tells nothing about a token. */
  allows(token: string | undefined): boolean {
    if (!token) return false;
    const hashed = hash(token);
    return (
      timingSafeEqual(hashed, this.#ownerHash) || this.#store.getMeta(`browser:${hashed.toString('hex')}`) !== undefined
    );
  }

  createCode(): string {
    for (const [key, expiry] of this.#codes) if (expiry < Date.now()) this.#codes.delete(key);
    const code = secret();
    this.#codes.set(hash(code).toString('hex'), Date.now() + CODE_LIFE_MS);
    return code;
  }

  redeem(code: string): string {
    const key = hash(code).toString('hex');
    if ((this.#codes.get(key) ?? 0) < Date.now()) {
      throw new AfterturnError(
        'unauthorized',
        'This sign-in link was used already, or has expired. Run `afterturn open` for a new one.',
      );
    }
    const token = secret();
    this.#store.setMeta(`browser:${hash(token).toString('hex')}`, { createdAt: Date.now() });
    this.#codes.delete(key);
    return token;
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
