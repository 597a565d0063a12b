// Building blocks that repair a value to fit its type. zod would take longer to load than the runner does.
import { firstChars } from '../../protocol/text.ts';
import type { EventIds } from './event-ids.ts';

/** `in out` makes the compiler reject a shape that allows either fewer or more values than its type. */
export interface Shape<in out Value> {
  /** Returns `undefined` if the value cannot be repaired. */
  repair(value: unknown, ids: EventIds): Value | undefined;
  isOptional?: true;
}

/** Requires a shape for every field, including the optional ones. */
export type Shapes<Value> = { [Key in keyof Required<Value>]: Shape<Value[Key]> };

/** Requires the shapes of the fields of each member of a union, keyed by the member's `Tag`. */
export type Variants<Union extends Record<Tag, string>, Tag extends string> = {
  [Name in Union[Tag]]: Shapes<Omit<Extract<Union, Record<Tag, Name>>, Tag>>;
};

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** A value that is not a string is kept as JSON, because it may be what the user is asked to approve. */
export const text: Shape<string> = {
  repair: (value) => (typeof value === 'string' ? value : value === null ? '' : (JSON.stringify(value) ?? '')),
};

export const clippedText = (maxChars: number): Shape<string> =>
  mapped(text, (whole) => (whole.length > maxChars ? `${firstChars(whole, maxChars - 1)}…` : whole));

/** This shape never alters a value. It is for values that are sent back to the agent, such as ids. */
export const exactText: Shape<string> = { repair: (value) => (typeof value === 'string' && value ? value : undefined) };

export const flag: Shape<boolean> = { repair: Boolean };

/** Numeric strings are rejected, because an adapter that added such strings has joined them instead of summing. */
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

/** Entries that cannot be repaired are left out. */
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
