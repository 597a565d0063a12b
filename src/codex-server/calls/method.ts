import { z } from 'zod';
import { CODES, type Params, RpcError } from '../frames.ts';
import type { Door } from '../server.ts';

/** `answered` resolves once the answer has gone to the client. */
export type Method = (door: Door, params: Params, answered: Promise<unknown>) => unknown;
export type Methods = Record<string, Method>;

export const text = z.string().nullish();
export const flag = z.boolean().nullish();
export const limit = z.number().int().min(0).nullish();

/** Members that are not named are let through, since Codex adds some in most releases. */
export function method<Shape extends z.ZodRawShape>(
  shape: Shape,
  run: (door: Door, params: z.output<z.ZodObject<Shape>>, answered: Promise<unknown>) => unknown,
): Method {
  const schema = z.looseObject(shape);
  return (door, params, answered) => {
    const parsed = schema.safeParse(params);
    if (!parsed.success) throw new RpcError(`Invalid params: ${z.prettifyError(parsed.error)}`, CODES.badParams);
    return run(door, parsed.data as z.output<z.ZodObject<Shape>>, answered);
  };
}

export const onThread = { threadId: z.string() };

export const unknownCursor = () => new RpcError('Give a `cursor` that an earlier page gave.', CODES.badParams);
