import { AfterturnError } from '../protocol/errors.ts';
import type { Output } from '../protocol/outputs.ts';
import { type Named, pick } from './ids.ts';
import { counted, excerpt, shortId } from './text/format.ts';

type Listed = Output<'listOpenings'>['turns'][number];

export async function turnsOf({ client, threadId }: Named): Promise<Listed[]> {
  const { turns } = await client.call('listOpenings', { threadId });
  return turns.map((turn) => ({ ...turn, about: excerpt(turn.about, 80) || '(continued by itself)' }));
}

/** Finds a turn by its number or the start of its id. No name, or `last`, means the last turn. */
export function chosenTurn(all: Listed[], name: string | undefined, threadId: string): Listed {
  const which = name === 'last' ? undefined : name;
  const listedBy = `afterturn turns ${shortId(threadId)}`;
  if (which !== undefined && !/^\d{1,7}$/.test(which))
    return pick(which, { noun: 'turn', entries: all, describe: ({ about }) => about, listedBy });
  const turn = all[Number(which ?? all.length) - 1];
  if (turn) return turn;
  throw new AfterturnError('not_found', `This thread has ${counted(all.length, 'turn')}. See \`${listedBy}\`.`);
}
