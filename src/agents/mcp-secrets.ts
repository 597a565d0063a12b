// An MCP server's error can repeat its address, headers or environment. These functions take them out.
import { readFile } from 'node:fs/promises';
import { stripVTControlCharacters } from 'node:util';
import type { Launch } from '../protocol/events.ts';
import { HIDDEN_IN_TEXT, hiding, secretsAmong, secretsOfLaunch } from '../system/secrets.ts';

const SECRET_NAME = /key|token|secret|pass(word|wd|phrase)|authorization|credential/i;
/** Everything under such a key of a server's configuration counts as secret. */
const SECRET_SECTION = /^env(ironment|_vars)?$|headers$/i;
const ASSIGNED_SECRET = new RegExp(
  `((?:${SECRET_NAME.source})\\w{0,40}["']?(?:=| ?: ?["'])|\\b(?:Bearer|Basic) )[\\w+/=.~%-]{8,}`,
  'gi',
);
/** Hosted servers put their key in the user, the path or the query of their address. */
const ADDRESS = /\b([a-z][a-z\d+]{1,20}:\/\/)(?:[^\s/@]{1,500}@)?([^\s/?#"')]+)([^\s"')]*)/gi;
/** Node's message about wrong JSON quotes the text around the mistake. */
const QUOTED_JSON = /Unexpected token '.', (\.{3})?".{0,100}?"(\.{3})? is not valid JSON/gs;

/**
 * The values that an agent's servers may have been given. `config` can be any agent's configuration, or a part of one.
 * It may name a variable in place of a secret, as in `${SHOP_LOGIN}`, so that variable's value counts too.
 */
export function serverSecrets(config: unknown, launch: Launch): string[] {
  const written = secretsIn(config);
  const named = written.flatMap((text) => text.match(/\b[A-Z_][A-Z\d_]*\b/g) ?? []);
  const values = secretsAmong(named.flatMap((name) => launch.env[name] ?? []));
  return [...written, ...values, ...secretsIn(launch.env), ...secretsOfLaunch(launch)];
}

function secretsIn(config: unknown, isSecret = false): string[] {
  if (typeof config === 'string') return isSecret ? [config, config.replace(/^(Bearer|Basic) /i, '')] : [];
  if (Array.isArray(config))
    return config.flatMap((value, at) =>
      // In a list of arguments, a secret follows its flag.
      secretsIn(value, isSecret || (/^-[\w-]+$/.test(config[at - 1]) && SECRET_NAME.test(config[at - 1]))),
    );
  return Object.entries(config ?? {}).flatMap(([key, value]) =>
    secretsIn(value, isSecret || SECRET_SECTION.test(key) || (typeof value === 'string' && SECRET_NAME.test(key))),
  );
}

/** A file that is missing or is not JSON gives nothing. */
export function configsIn(files: string[]): Promise<unknown[]> {
  const read = (file: string) => readFile(file, 'utf8').then(JSON.parse);
  return Promise.all(files.map((file) => read(file).catch(() => undefined)));
}

export function withoutSecrets(text: string, secrets: string[]): string {
  const plain = stripVTControlCharacters(text).replace(QUOTED_JSON, 'It is not valid JSON');
  const withoutAddresses = plain.replace(ADDRESS, (whole, scheme: string, host: string, rest: string) =>
    scheme === 'file://' ? whole : `${scheme}${host}${/^\/?(mcp|sse)?\/?[.,:]?$/.test(rest) ? rest : '/…'}`,
  );
  return hiding(secrets, withoutAddresses).replace(ASSIGNED_SECRET, `$1${HIDDEN_IN_TEXT}`);
}
