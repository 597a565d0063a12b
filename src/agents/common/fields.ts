// Helpers for reading values that no schema has checked.

/** An object from the agent. Any field may be missing or have an unexpected type. */
export type Fields = Record<string, unknown>;

export const fields = (value: unknown): Fields => (typeof value === 'object' && value ? (value as Fields) : {});
export const list = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(fields) : []);
export const string = (value: unknown) => (typeof value === 'string' && value ? value : undefined);
export const number = (value: unknown) => (typeof value === 'number' ? value : undefined);
