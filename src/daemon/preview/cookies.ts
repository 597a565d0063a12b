// Keeps a preview's cookies from other previews. Browsers give every port of a host the same cookies, so where previews
// differ only by port, each cookie is hidden from all scripts and signed. The page's own script asks the daemon for them.
import { randomUUID, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Access } from '../access/access.ts';
import { isSignInCookie } from './sign-ins.ts';
import { labelOf, type Site } from './sites.ts';

/** A cookie can have 4096 bytes, and apps that split theirs into parts leave little of that unused. */
const SIGNATURE_CHARS = 16;
const SEALED = new RegExp(`^([^=]*)=([hs])([\\w-]{${SIGNATURE_CHARS}})(.*)$`);
const HTTP_ONLY = /;\s*httponly\s*(?=[;=]|$)/i;
const PRINTABLE = /^[\x20-\x7e\x80-\xff]*$/;

export const cookiesIn = ({ cookie = '' }: IncomingHttpHeaders) => cookie.split(/; */).filter(Boolean);

/** The cookie of this name changes whenever another does, so that the page knows when to ask again. */
export const stampName = ({ kind, origin }: Site) => (kind === 'port' ? `p${new URL(origin).port}` : undefined);

interface Cookie {
  name: string;
  value: string;
  isHttpOnly: boolean;
}

const pairOf = ({ name, value }: Cookie) => (name ? `${name}=${value}` : value);

function parse(setCookie: string): Cookie & { attributes: string } {
  const [, name = '', value = '', attributes = ''] = /^(?:([^=;]*)=)?([^;]*)(.*)$/s.exec(setCookie) ?? [];
  return { name: name.trim(), value: value.trim(), attributes, isHttpOnly: HTTP_ONLY.test(attributes) };
}

export class SiteCookies {
  readonly #site: Site;
  readonly #access: Pick<Access, 'sign'>;
  readonly #stamp?: string;

  constructor(site: Site, access: Pick<Access, 'sign'>) {
    this.#site = site;
    this.#access = access;
    this.#stamp = stampName(site);
  }

  /** The `Cookie` header that the dev server gets. */
  forServer(headers: IncomingHttpHeaders): string {
    if (this.#stamp) return this.#own(headers).map(pairOf).join('; ');
    return cookiesIn(headers)
      .filter((cookie) => !isSignInCookie(cookie))
      .join('; ');
  }

  /** The `Set-Cookie` headers that the browser gets. */
  forBrowser(setCookies: string[]): string[] {
    const forHost = setCookies
      .filter((cookie) => !isSignInCookie(cookie))
      .map((cookie) => cookie.replace(/;\s*domain\s*=[^;]*/gi, ''));
    // In a frame of another site, browsers keep only cookies like this. The last `SameSite` counts.
    if (this.#site.kind === 'localhost')
      return forHost.map((cookie) => `${cookie}; SameSite=None; Secure; Partitioned`);
    if (!this.#stamp) return forHost;
    const sealed = forHost.map(parse).map((cookie) => {
      const value = `${cookie.isHttpOnly ? 'h' : 's'}${this.#signature(cookie)}${cookie.value}`;
      return `${this.#stamp}.${cookie.name}=${value}${cookie.attributes}; HttpOnly; Secure`;
    });
    return [...sealed, `${this.#stamp}=${randomUUID()}; Path=/; Secure`];
  }

  /** The value of `document.cookie`. */
  forScript(headers: IncomingHttpHeaders): string {
    return this.#own(headers)
      .filter(({ isHttpOnly }) => !isHttpOnly)
      .map(pairOf)
      .join('; ');
  }

  /** The `Set-Cookie` headers for an assignment to `document.cookie`. As in a browser, it cannot touch `HttpOnly` ones. */
  fromScript(headers: IncomingHttpHeaders, assigned: string): string[] {
    const { name, isHttpOnly } = parse(assigned);
    const isTaken = this.#own(headers).some((cookie) => cookie.name === name && cookie.isHttpOnly);
    return isHttpOnly || isTaken || !PRINTABLE.test(assigned) ? [] : this.forBrowser([assigned]);
  }

  #own(headers: IncomingHttpHeaders): Cookie[] {
    const prefix = `${this.#stamp}.`;
    return cookiesIn(headers).flatMap((sent) => {
      const [, name = '', flag, signature, value = ''] =
        (sent.startsWith(prefix) && SEALED.exec(sent.slice(prefix.length))) || [];
      const cookie = { name, value, isHttpOnly: flag === 'h' };
      return signature && timingSafeEqual(Buffer.from(signature), Buffer.from(this.#signature(cookie))) ? cookie : [];
    });
  }

  /** It names the thread, because a port is given to another preview in the end. */
  #signature({ name, value, isHttpOnly }: Cookie): string {
    const signed = `cookie ${labelOf(this.#site)} ${isHttpOnly} ${name}=${value}`;
    return this.#access.sign(signed).slice(0, SIGNATURE_CHARS);
  }
}
