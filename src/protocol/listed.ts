import { t } from './wording.ts';

/** Joins the parts that are there with the language's comma. */
export function listed(parts: (string | 0 | null)[]): string {
  const [head = '', ...rest] = parts.flatMap((part) => part || []);
  return rest.reduce((first, second) => t('{first}, {second}', { first, second }), head);
}
