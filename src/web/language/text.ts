// The app's text is written in English, in ICU message syntax, as the first argument of `t` or `tx`. Its translations
// are in one catalog for each folder and language, such as ui/zh-CN.json. docs/languages.md has the rules.
import { IntlMessageFormat } from 'intl-messageformat';
import { createElement, Fragment, type ReactNode } from 'react';
import { type Parsed, translations } from './catalog.ts';
import { locale } from './choice.ts';

/** `context` is no placeholder. It tells apart two meanings of the same English in one folder. */
type Values<Value> = Record<string, Value> & { context?: string };
type Tag = (content: ReactNode) => ReactNode;

/** What the build puts in the place of a message, so that the page needs no parser. */
type Built = [id: number | string, english: Parsed];

const formats = new Map<Built[0], IntlMessageFormat>();

function format(message: string | Built, values: Record<string, unknown> | undefined, ignoreTag: boolean): unknown {
  const isBuilt = typeof message !== 'string';
  const [id, source] = isBuilt ? [message[0], translations[message[0]] ?? message[1]] : [message, message];
  if (isBuilt && typeof source === 'string') return source;
  let known = formats.get(id);
  if (!known) {
    known = new IntlMessageFormat(source, locale, undefined, { ignoreTag });
    formats.set(id, known);
  }
  return known.format(values);
}

/** Words a message in the page's language: `t('Delete {count, plural, one {# file} other {# files}}?', { count })`. */
export function t(message: string, values?: Values<string | number | boolean | null | undefined>): string {
  return format(message, values, true) as string;
}

/** Parts that are passed as separate children need no keys. */
const joined = (parts: unknown) => createElement(Fragment, null, ...([parts].flat() as ReactNode[]));

const PLAIN_TAGS: Record<string, Tag> = Object.fromEntries(
  ['b', 'code', 'em', 'kbd', 'strong'].map((name) => [name, (content) => createElement(name, null, content)]),
);

/**
 * Like `t`, for a message with elements: `tx('Run <code>{command}</code>.', { command })`. A value can be an element.
 * A tag other than b, code, em, kbd and strong takes a function: `{ link: (text) => <a href={url}>{text}</a> }`.
 */
export function tx(message: string, values?: Values<ReactNode | Tag>): ReactNode {
  const entries = Object.entries({ ...PLAIN_TAGS, ...values }).map(([name, value]) => [
    name,
    typeof value === 'function' ? (parts: unknown) => value(joined(parts)) : value,
  ]);
  return joined(format(message, Object.fromEntries(entries), false));
}
