// The constraints on a form field, from the subset of JSON Schema that MCP's and ACP's elicitation allow.
import { runInNewContext } from 'node:vm';
import { type Fields, string } from './fields.ts';

/** A pattern comes from an untrusted server, and blocks every agent while it runs, so its time is limited. */
const PATTERN_TIMEOUT_MS = 100;
const TIME = /^T([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$/i;

export interface Constraint {
  /** Describes valid values, so that it completes the sentence "The field takes …". */
  wanted: string;
  holds(value: unknown): boolean;
}

const isDate = (text: string) => /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
const onText = (wanted: string, test: (text: string) => boolean): Constraint => ({
  wanted,
  holds: (value) => test(String(value)),
});

const TYPES = new Map<unknown, Constraint>([
  ['integer', { wanted: 'a whole number', holds: Number.isInteger }],
  ['number', { wanted: 'a number', holds: Number.isFinite }],
]);

const FORMATS = new Map<unknown, Constraint>([
  ['email', onText('an email address', (text) => /^[^\s@]+@[^\s@.]+(\.[^\s@.]+)+$/.test(text))],
  ['uri', onText('an address like https://example.com', (text) => URL.canParse(text) && !/\s/.test(text))],
  ['date', onText('a date like 2030-12-31', isDate)],
  [
    'date-time',
    onText('a time like 2030-12-31T17:00:00Z', (text) => isDate(text.slice(0, 10)) && TIME.test(text.slice(10))),
  ],
]);

export function constraintsOf(schema: Fields): Constraint[] {
  const pattern = string(schema.pattern);
  return [
    TYPES.get(schema.type) ?? FORMATS.get(schema.format) ?? [],
    bounds(schema.minimum, schema.maximum, Number),
    bounds(schema.minLength, schema.maxLength, (value) => [...String(value)].length, 'character'),
    bounds(schema.minItems, schema.maxItems, (value) => [value].flat().length, 'option'),
    pattern ? onText(`text that matches ${pattern}`, (text) => matches(pattern, text)) : [],
  ].flat();
}

function bounds(least: unknown, most: unknown, sizeOf: (value: unknown) => number, unit?: string): Constraint[] {
  const bound = (side: string, limit: unknown, sign: number) => {
    if (typeof limit !== 'number') return [];
    const wanted = `at ${side} ${limit}${unit ? ` ${unit}${limit === 1 ? '' : 's'}` : ''}`;
    return { wanted, holds: (value: unknown) => sign * (sizeOf(value) - limit) >= 0 };
  };
  return [bound('least', least, 1), bound('most', most, -1)].flat();
}

function matches(pattern: string, text: string): boolean {
  try {
    return runInNewContext('new RegExp(pattern, "u").test(text)', { pattern, text }, { timeout: PATTERN_TIMEOUT_MS });
  } catch {
    // The pattern is too slow or uses another regex dialect, so the server is left to validate the value.
    return true;
  }
}
