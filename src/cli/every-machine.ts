import type { Client } from '../client/client.ts';
import { messageOf } from '../protocol/errors.ts';
import { oneLine } from './text/clean.ts';
import { note } from './text/output.ts';

/** Lists this machine's entries, followed by those of each other machine that answers. */
export async function fromEveryMachine<Entry>(
  client: Client,
  pluralNoun: string,
  listOn: (machine?: string) => Promise<Entry[]>,
): Promise<Entry[]> {
  const { machines } = await client.call('listMachines');
  const lists = [undefined, ...machines.map(({ name }) => name)].map((machine) =>
    listOn(machine).catch((error: unknown) => {
      if (!machine) throw error;
      note(`The ${pluralNoun} on ${machine} are left out. ${oneLine(messageOf(error))}`);
      return [];
    }),
  );
  return (await Promise.all(lists)).flat();
}
