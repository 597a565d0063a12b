import { z } from 'zod';
import type { Connection } from '../connection.ts';
import { CODES, type Params, RpcError } from '../frames.ts';

/** `answered` resolves once the response has been sent to the client. */
export type Method = (connection: Connection, params: Params, answered: Promise<unknown>) => unknown;
export type Methods = Record<string, Method>;

export const text = z.string().nullish();
export const flag = z.boolean().nullish();
export const limit = z.number().int().min(0).nullish();

/** Defines a method with validated params. Unknown params are allowed, because most Codex releases add some. */
export function method<Shape extends z.ZodRawShape>(
  shape: Shape,
  run: (connection: Connection, params: z.output<z.ZodObject<Shape>>, answered: Promise<unknown>) => unknown,
): Method {
  const schema = z.looseObject(shape);
  return (connection, params, answered) => {
    const parsed = schema.safeParse(params);
    if (!parsed.success) throw new RpcError(`Invalid params: ${z.prettifyError(parsed.error)}`, CODES.badParams);
    return run(connection, parsed.data as z.output<z.ZodObject<Shape>>, answered);
  };
}

export const onThread = { threadId: z.string() };

export const unknownCursor = () => new RpcError('Give a `cursor` from an earlier page.', CODES.badParams);
