// Building blocks that give a value its declared type. Not zod: the runner would take longer to load it than to start.
import { firstChars } from '../../protocol/text.ts';
import type { EventIds } from './event-ids.ts';

/** `in out` makes the compiler refuse a shape that allows fewer values than its type, as well as one that allows more. */
export interface Shape<in out Value> {
  /** Gives `undefined` when nothing of the value can be saved. */
  repair(value: unknown, ids: EventIds): Value | undefined;
  isOptional?: true;
}

/** One shape for every field, the optional ones too. */
export type Shapes<Value> = { [Key in keyof Required<Value>]: Shape<Value[Key]> };

/** The fields of each member of a union, by the value of its `Tag`. */
export type Variants<Union extends Record<Tag, string>, Tag extends string> = {
  [Name in Union[Tag]]: Shapes<Omit<Extract<Union, Record<Tag, Name>>, Tag>>;
};

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** A value of another type is kept as JSON, since it may be what the user is asked to approve. */
export const text: Shape<string> = {
  repair: (value) => (typeof value === 'string' ? value : value === null ? '' : (JSON.stringify(value) ?? '')),
};

export const clippedText = (maxChars: number): Shape<string> =>
  mapped(text, (whole) => (whole.length > maxChars ? `${firstChars(whole, maxChars - 1)}…` : whole));

/** For a value that goes back to the agent, where a changed one would be of no use. */
export const exactText: Shape<string> = { repair: (value) => (typeof value === 'string' && value ? value : undefined) };

export const flag: Shape<boolean> = { repair: Boolean };

/** Digits in a string do not count: after `+` they are several figures joined, not their sum. */
export const numberIn = (min: number, max: number): Shape<number> => ({
  repair: (value) => (typeof value === 'number' && value >= min && value <= max ? value : undefined),
});

export const oneOf = <Name extends string>(names: NoInfer<Record<Name, 1>>): Shape<Name> => ({
  repair: (value) => (typeof value === 'string' && Object.hasOwn(names, value) ? (value as Name) : undefined),
});

export const optional = <Value>(shape: Shape<Value>): Shape<Value | undefined> => ({
  repair: (value, ids) => (value === null || value === undefined ? undefined : shape.repair(value, ids)),
  isOptional: true,
});

export const orElse = <Value>(shape: Shape<Value>, fallback: NoInfer<Value>): Shape<Value> => ({
  repair: (value, ids) => shape.repair(value, ids) ?? fallback,
});

export function mapped<Value>(shape: Shape<Value>, change: (value: Value) => Value): Shape<Value> {
  return {
    repair(value, ids) {
      const repaired = shape.repair(value, ids);
      return repaired === undefined ? undefined : change(repaired);
    },
  };
}

/** Entries that cannot be saved are left out. */
export const listOf = <Entry>(shape: Shape<Entry>): Shape<Entry[]> => ({
  repair: (value, ids) =>
    Array.isArray(value) ? value.map((entry) => shape.repair(entry, ids)).filter((entry) => entry !== undefined) : [],
});

/** Fields that the type does not have are left out. */
export function objectOf<Value>(shapes: NoInfer<Shapes<Value>>): Shape<Value> {
  return { repair: (value, ids) => (isObject(value) ? repairFields<Value>(shapes, value, ids, {}) : undefined) };
}

export function unionOf<Union extends Record<Tag, string>, Tag extends string>(
  tag: Tag,
  variants: NoInfer<Variants<Union, Tag>>,
): Shape<Union> {
  const byName = new Map<unknown, object>(Object.entries(variants));
  return {
    repair(value, ids) {
      if (!isObject(value)) return undefined;
      const shapes = byName.get(value[tag]);
      return shapes && repairFields<Union>(shapes, value, ids, { [tag]: value[tag] });
    },
  };
}

function repairFields<Value>(
  shapes: object,
  value: Record<string, unknown>,
  ids: EventIds,
  repaired: Record<string, unknown>,
): Value | undefined {
  for (const [key, shape] of Object.entries(shapes) as [string, Shape<unknown>][]) {
    const field = shape.repair(value[key], ids);
    if (field !== undefined) repaired[key] = field;
    else if (!shape.isOptional) return undefined;
  }
  return repaired as Value;
}
